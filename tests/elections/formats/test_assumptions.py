"""What the sniffer assumes of a ballot table is said, and can be overruled."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallytree as tt
from tests.elections.formats.ballot_text import named, read

FORM = "Timestamp,Email,Tree [Ash],Tree [Elm]\n" + "".join(
    f"2026-03-01 09:1{minute},{who}@secret.example,{ranks}\n"
    for minute, (who, ranks) in enumerate([("a", "1st,2nd"), ("b", "2nd,1st"), ("A", "2nd,1st")])
)
ASH_FIRST, ELM_FIRST = (1, [["Ash"], ["Elm"]]), (1, [["Elm"], ["Ash"]])


def assumed(ballots):
    return {assumption.option: assumption for assumption in ballots.reading.assumptions}


@pytest.mark.parametrize(
    ("text", "taken", "other"),
    [
        ("A,B,Ward\nB,A,Ward\n", "A B Ward", "A B"),
        ("A,B,Proxy\n1,2,\n2,1,\n", "A B Proxy", "A B"),
        ("Ward,A,B\n1,1,2\n2,2,1\n", "A B", "Ward A B"),
        ("A,B,C,Mood\n" + "1,2,3,2\n3,2,1,3\n" * 4, "A B C", "A B C Mood"),
        ("Price,Weight,Colour\n1,2,3\n2,3,1\n", "Price Weight Colour", "Price Colour"),
        ("A,B,Digital ID\n2,3,1\n1,3,2\n", "A B Digital ID", "A B"),
        ("V1,A,B\nV2,B,A\n", "A B", "V1 V2 A B"),
    ],
)
def test_a_doubtful_column_comes_with_its_other_reading(text, taken, other):
    ballots = read(text)
    assert " ".join(ballots.candidates) == taken
    overruled = read(text, columns=assumed(ballots)["columns"].other)
    assert " ".join(overruled.candidates) == other
    assert "columns" not in assumed(overruled)


@pytest.mark.parametrize(
    ("text", "option", "value", "voters", "other", "other_voters"),
    [
        ("Shares,A,B\n34,1,2\n51,2,1\n", "count", "none", 2, "Shares", 85),
        ("3,A,B\n2,B,A\n", "count", "1", 5, "none", 2),
        ("Name,A,B\nV,1,2\nTotal,1,2\n", "skip_lines", [3], 1, ["none"], 2),
        ("Name,A,B\n,-,-\nV,1,2\nW,2,1\n", "skip_lines", [2], 2, ["none"], 3),
        ("1st,2nd,Count\nA,B,2\nB,A,2\nA,,3\n,,7\n", "skip_lines", [5], 7, ["none"], 14),
        ("Tree,X,Y,Z\nA,1,2,2\nB,2,1,1\n", "layout", "rank_per_candidate", 2, "row_per_candidate", 3),
        (FORM, "repeats", "all", 3, "last", 2),
    ],
)
def test_an_assumption_about_the_voters_can_be_overruled(text, option, value, voters, other, other_voters):
    ballots, overruled = read(text), read(text, **{option: other})
    assert (assumed(ballots)[option].value, ballots.num_voters) == (value, voters)
    assert (option in assumed(overruled), overruled.num_voters) == (False, other_voters)


def test_strict_refuses_an_assumption_and_names_its_choices():
    with pytest.raises(tt.InputError, match="1 was taken as the best mark") as refusal:
        read("Ash,Elm\n1,2\n", strict=True)
    assert (refusal.value.option, refusal.value.choices) == ("best", ("lowest", "highest"))
    assert named(read("Ash,Elm\n1,2\n", strict=True, best="highest")) == [ELM_FIRST]


@pytest.mark.parametrize(("repeats", "kept"), [("first", [ASH_FIRST, ELM_FIRST]), ("last", [ELM_FIRST] * 2)])
def test_one_ballot_of_each_voter_is_kept_and_no_voter_is_named(repeats, kept):
    ballots = read(FORM, repeats=repeats)
    assert named(ballots) == kept
    assert not any(cell in ballots.reading.model_dump_json() for cell in ("secret", "09:1"))


def test_the_examples_are_the_commonest_ballots_with_their_meaning():
    reading = read("Name,Oak,Elm,Pine\nSecret A,1,2,3\nSecret B,2,1,2\nSecret C,2,1,2\n").reading
    assert reading.example_columns == ["Oak", "Elm", "Pine"]
    assert [(example.cells, example.meaning) for example in reading.examples] == [
        (["2", "1", "2"], "Elm > Oak = Pine"),
        (["1", "2", "3"], "Oak > Elm > Pine"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Name,A,B\nSecret 1,1,2\nSecret 2,oops,1\n",
        "Secret 1,A,B\nSecret 2,B,A,A\n",
        "Name,1st,2nd,Count\nSecret 1,A,B,1\nSecret 2,B,A,0.5\n",
    ],
)
def test_a_refusal_shows_the_columns_and_no_voter(text):
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert refusal.value.reading.columns
    assert "Secret" not in f"{refusal.value} {refusal.value.choices} {refusal.value.reading}"


def test_marks_and_no_mark_read_any_language():
    text = "Esche,Ulme\ngut,schlecht\nweiß nicht,gut\n"
    ballots = read(text, layout="rank_per_candidate", marks=["gut", "schlecht"], no_mark="weiß nicht")
    assert named(ballots) == [(1, [["Esche"], ["Ulme"]]), (1, [["Ulme"]])]


@pytest.mark.parametrize(
    ("last", "option", "ballot"),
    [("Total,45000,45000", "skip_lines", ELM_FIRST), ("v,0,1", "no_mark", (1, [["Elm"]]))],
)
def test_what_only_the_last_of_many_rows_shows_is_said_too(last, option, ballot):
    ballots = read("Voter,Ash,Elm\n" + ",1,2\n,2,1\n" * 15_000 + last)
    assert option in assumed(ballots)
    assert named(ballots)[-1] == ballot


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_goes_through_the_same_plan_as_a_file(frame):
    columns = {"Voter": ["a", "b", "c"], "Ash": [1, 2, None], "Elm": [2, 1, 1], "Count": [10, 20, 30]}
    ballots = tt.read_ballots(frame(columns))
    saved = tt.read_ballots(io.BytesIO(pl.DataFrame(columns).write_csv().encode()))
    assert named(ballots) == named(saved) == [(10, ASH_FIRST[1]), (20, ELM_FIRST[1]), (30, [["Elm"]])]
    assert ballots.reading.assumptions == saved.reading.assumptions
