"""A ballot table with several readings is asked about, unless a convention decides."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallytree as tt
from tests.elections.formats.ballot_text import named, offered, read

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
        ("A,B,Ward\nB,A,Ward\n" * 2, "A B", "A B Ward"),
        ("Proxy,A,B\n,1,2\n,2,1\n", "A B", "Proxy A B"),
        ("Ward,A,B\n1,1,2\n2,2,1\n", "A B", "Ward A B"),
        ("A,B,C,Mood\n" + "1,2,3,2\n3,2,1,3\n" * 4, "A B C", "A B C Mood"),
        ("Price,Colour,Weight\n1,2,3\n2,1,3\n", "Price Colour", "Price Colour Weight"),
        ("V1,A,B\nV2,B,A\n", "A B", "V1 V2 A B"),
    ],
)
def test_a_doubtful_column_comes_with_its_other_reading(text, taken, other):
    assert list(dict.fromkeys(" ".join(ballots.candidates) for ballots in offered(text))) == [taken, other]


@pytest.mark.parametrize("header", ["Price,Weight,Colour", "A,Email,Digital ID"])
def test_a_word_does_not_outweigh_the_rankings(header):
    assert read(f"{header}\n1,2,3\n2,3,1\n3,1,2\n").candidates == tuple(header.split(","))


def test_a_column_with_no_marks_after_the_candidates_is_one_by_convention():
    ballots = read(text := "A,B,Proxy\n1,2,\n2,1,\n")
    assert ballots.candidates == ("A", "B", "Proxy")
    assert read(text, columns=assumed(ballots)["columns"].other).candidates == ("A", "B")


@pytest.mark.parametrize(
    ("text", "voters"),
    [
        ("Shares,A,B\n34,1,2\n51,2,1\n", [85, 2]),
        ("3,A,B\n2,B,A\n", [5, 2]),
        ("Name,A,B\nV,1,2\nTotal,1,2\n", [1, 2]),
        ("Name,A,B\n,-,-\nV,1,2\nW,2,1\n", [2, 3]),
        ("Name,A,B\n(text),(rank),(rank)\nV,1,2\nW,2,1\n", [2, 2, 3]),
        ("1st,2nd,Count\nA,B,2\nB,A,2\nA,,3\n,,7\n", [7, 14]),
        ("Tree,X,Y,Z\nA,1,2,2\nB,2,1,1\n", [3, 2]),
        (FORM, [2, 2, 3]),
        ("1: A > B\n2: B > A\n3: A > B\n4: B\n", [4, 10]),
        ("StartDate,Status,Q1_1,Q1_2\nStart Date,Type,Q - A,Q - B\n,Survey Preview,2,1\n,IP,1,2\n", [1, 2]),
    ],
)
def test_a_doubt_about_the_voters_is_asked(text, voters):
    assert [ballots.num_voters for ballots in offered(text)] == voters


def test_strict_refuses_an_assumption_and_names_its_choices():
    with pytest.raises(tt.InputError, match="1 is the first choice") as refusal:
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
        "Name,1st,2nd,Count\nSecret 1,A,B,1\nSecret 2,B,A,-1\n",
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


@pytest.mark.parametrize(("last", "ballot"), [("Total,45000,45000", ELM_FIRST), ("v,0,1", (1, [["Elm"]]))])
def test_what_only_the_last_of_many_rows_shows_is_asked_too(last, ballot):
    ballots = offered("Voter,Ash,Elm\n" + ",1,2\n,2,1\n" * 15_000 + last, best="lowest")[0]
    assert named(ballots)[-1] == ballot


def test_a_header_that_comes_again_far_down_is_no_ballot():
    assert read(("Ash,Elm\n" + "1,2\n2,1\n" * 2000) * 3).num_voters == 12_000


def test_ballots_that_are_all_undervotes_are_no_totals():
    blank, rows = "undervote,undervote,3\n", "Ash,Elm,1\nElm,Ash,2\n" * 2500
    ballots = read("1st,2nd,Count\n" + rows + blank + "Ash,Elm,3\n" + blank + rows)
    assert ballots.num_voters == 15_009


def test_a_contest_of_one_place_is_listed_too():
    text = b"Chair [First],Clerk [First],Clerk [Second]\nAsh,Elm,Oak\nAsh,Oak,Elm\nAsh,Oak,Elm\n"
    results = tt.rank_questions(io.BytesIO(text)).results
    assert {question: result.winners for question, result in results.items()} == {
        "Chair": ["Ash"],
        "Clerk": ["Oak"],
    }


def test_every_contest_is_listed_in_the_order_of_the_file():
    contests = ["Chair", *(f"Seat {number}" for number in range(1500, 0, -1))]
    text = (
        "Contest,1st,2nd\n" + "Chair,Ash,Elm\n" * 100_000 + "".join(f"{name},Oak,Fir\n" for name in contests)
    )
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert list(refusal.value.choices) == contests
    assert refusal.value.readings[1].options == {"question": "Seat 1500"}
    assert read(text, question="Seat 7").candidates == ("Oak", "Fir")


@pytest.mark.parametrize(
    ("text", "ballot"),
    [
        ("Name,Ana,Bo,Cy\nAsh,1,2,3\nElm,2,3,1\nOak,3,1,2\n", ["Ash", "Elm", "Oak"]),
        ("Team,Won,Lost,Pts\nAsh,3,4,6\nElm,2,1,5\nOak,1,5,4\n", ["Ash", "Elm", "Oak"]),
        ("1,7,Ash,1\n1,7,Elm,2\n1,8,Elm,1\n1,8,Ash,2\n", ["Ash", "Elm"]),
        ("Worst,Middle,Best\nOak,Elm,Ash\nAsh,Oak,Elm\n", ["Ash", "Elm", "Oak"]),
        ("HomeTeam,AwayTeam,FTHG,FTAG\nElm,Ash,0,2\nAsh,Oak,1,1\nOak,Elm,3,0\n", ["Ash", "Elm"]),
        ("Ash,Elm,Oak,Mon,Tue\n" + "1,2,3,2,1\n3,1,2,1,2\n" * 3, ["Ash", "Elm", "Oak"]),
    ],
)
def test_the_right_reading_is_among_those_offered(text, ballot):
    assert (1, [[name] for name in ballot]) in [named(ballots)[0] for ballots in offered(text)]


def test_a_tally_of_single_choices():
    assert named(read("Candidate,Votes\nAsh,12\nElm,8\n")) == [(12, [["Ash"]]), (8, [["Elm"]])]


def test_less_may_be_more_in_some_columns():
    text = "Model,accuracy,latency,cost\nAsh,0.9,120,3\nElm,0.8,99,2\nOak,0.7,80,1\n"
    lower, higher = (tt.schulze(ballots).winners for ballots in offered(text, best="highest"))
    assert (lower, higher) == (["Oak"], ["Ash"])


@pytest.mark.parametrize(
    "text",
    [
        'Name,1st,2nd\nSecret A,"Ash,Elm\nSecret B,Elm,Ash\nSecret C,Ash",Elm\n',
        'Name,1st,2nd,3rd\nSecret A,"Ash,Elm\nSecret B,Elm",Ash\nSecret C,Ash,Elm\n',
        "Name,1st,2nd,3rd\n" + "".join(f"Secret {n},Ash,Elm,Oak\n" for n in "ABCD") + "Doe, Secret,Ash,Elm\n",
        "Film,Secret A,Secret B,Secret C\nAsh,7,9,8\nElm,5,6,9\n",
        "Entry,secret@a.example,secret@b.example\nAsh,1,x\nElm,2,1\n",
        "Wer,A,B,C\nSecret A,7,9,8\nSecret B,5,6,9\n",
        "Secret A,Ash,Elm\nSecret B,Elm,Ash\n",
        "Wer,Baum,Platz\nSecret A,Ash,1\nSecret B,Elm,1\nSecret A,Elm,2\nSecret B,Ash,2\n",
        "Who,Ranking\nv,Ash;Elm;Oak;\nw,secret@a.example;Elm;Ash;\n",
    ],
)
def test_no_voter_is_in_a_refusal_or_its_readings(text):
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert "secret" not in repr(vars(refusal.value)).lower()


def test_judges_are_named_by_position():
    ballots = read("Film,Secret A,Secret B\nAsh,1,3\nElm,2,1\nOak,3,2\n")
    assert ballots.reading.plan["columns"] == ["2", "3"]
    assert "Secret" not in str(ballots.reading)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_goes_through_the_same_plan_as_a_file(frame):
    columns = {"Voter": ["a", "b", "c"], "Ash": [1, 2, None], "Elm": [2, 1, 1], "Count": [10, 20, 30]}
    ballots = tt.read_ballots(frame(columns))
    saved = tt.read_ballots(io.BytesIO(pl.DataFrame(columns).write_csv().encode()))
    assert named(ballots) == named(saved) == [(10, ASH_FIRST[1]), (20, ELM_FIRST[1]), (30, [["Elm"]])]
    assert ballots.reading.assumptions == saved.reading.assumptions


@pytest.mark.parametrize(
    "text",
    [
        "Number of voters,14,2\n1st,Ash,Elm\n2nd,Elm,Ash\n",
        "Place,Group A,Group B\n1st,Ash,Elm\n2nd,Elm,Ash\nVoters,14,2\n",
        "Number of voters,14,2\nAsh,1,2\nElm,2,1\n",
    ],
)
def test_a_preference_schedule_counts_the_voters_of_each_column(text):
    ballots = read(text)
    assert named(ballots) == [(14, ASH_FIRST[1]), (2, ELM_FIRST[1])]
    assert named(read(text, **ballots.reading.plan, strict=True)) == named(ballots)


@pytest.mark.parametrize(
    "text",
    [
        "Voter,Ranking\nv,Ash -> Elm\nw,Elm -> Ash\n",
        'Voter,Ranking\nv,"Ash\nElm"\nw,"Elm\nAsh"\n',
        'Voter,Ranking\nv,"1: Ash\n2: Elm"\nw,"1: Elm\n2: Ash"\n',
        'Voter,Ranking\nv,"1. Ash, 2. Elm"\nw,"1. Elm, 2. Ash"\n',
    ],
)
def test_other_ways_to_write_an_order(text):
    assert named(read(text)) == [ASH_FIRST, ELM_FIRST]


@pytest.mark.parametrize(
    "text",
    [
        "Voter,Ranking\nv,Ash / Elm\nw,Elm / Ash\n",
        "Rank from 1 (worst) to 2 (best) [Ash],Rank from 1 (worst) to 2 (best) [Elm]\n2,1\n1,2\n",
        "Rank from 1 (worst) to 2 (best) [1],Rank from 1 (worst) to 2 (best) [2]\nElm,Ash\nAsh,Elm\n",
        "Voter,2 Punkte,1 Punkt\nv,Ash,Elm\nw,Elm,Ash\n",
        "Model,MMLU,MATH\nAsh,80.6%,20.1 ± 0.3\nElm,71.9%,33.0 ± 0.5\n",
        "Home,Away,Home goals,Away goals\n" + "Ash,Elm,2,1\nAsh,Elm,0,3\nElm,Ash,0,1\nElm,Ash,4,0\n",
        "model_a,model_b,winner_model_a,winner_model_b\n" + "Ash,Elm,1,0\nElm,Ash,1,0\n" * 2,
    ],
)
def test_the_likeliest_reading_comes_first(text):
    assert named(offered(text)[0])[:2] == [ASH_FIRST, ELM_FIRST]


def test_capitals_in_several_orders_are_rankings():
    assert named(offered("Order,Count\nBA,14\nAB,20\n")[0]) == [(14, [["B"], ["A"]]), (20, [["A"], ["B"]])]


def test_a_column_that_sums_up_the_judges_is_asked_about():
    rows = "".join(
        f"{name},{a},{b},{c},{a + b + c}\n" for name, a, b, c in zip("WXYZ", *[(7, 9, 5, 6)] * 3, strict=True)
    )
    readings = offered("Film,Ute,Jan,Kai,Gesamt\n" + rows, layout="row_per_candidate", best="highest")
    assert [ballots.num_voters for ballots in readings] == [3, 4]


def test_columns_that_change_far_down_a_long_table():
    text = "Ash,Elm,Oak,Anything to add\n" + "1,2,,\n" * 15_000 + "2,3,1,Thanks all\n"
    assert read(text).candidates == ("Ash", "Elm", "Oak")
    places = "1st,2nd,3rd\n" + "Ash,Elm,Oak\n" * 15_000 + "Ash,keine,keine\n" * 9
    assert [len(ballots.candidates) for ballots in offered(places)] == [3, 4]


def test_a_form_that_calls_everyone_anonymous_has_no_repeats():
    assert not read("Email,1st,2nd\nanonymous,Ash,Elm\nanonymous,Elm,Ash\n").reading.assumptions
