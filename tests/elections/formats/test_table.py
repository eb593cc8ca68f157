import contextlib
import random

import numpy as np
import pytest

import tallytree as tt
from tests.elections.formats.ballot_text import offered, read


def orders(ballots):
    """Each voter's ballot as `A>B=C`."""
    names = ballots.candidates
    typed = ((">".join("=".join(names[c] for c in tier) for tier in b.tiers), b.voters) for b in ballots)
    return [order for order, voters in typed for _ in range(voters)]


RANKS = "Ash,Élm,Oak\n1,2,3\n2,1,\n3,2,1\n"
PLACES = "Ash,Élm,Oak\nÉlm,Ash,\nOak,Élm,Ash\n"


def beside(text, *cells):
    return "".join(f"{cell},{line}\n" for cell, line in zip(cells, text.splitlines(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        RANKS,
        RANKS.encode("utf-16"),
        RANKS.encode("utf-16-le"),
        RANKS.encode("cp1252"),
        RANKS.replace("É", "E\u0301"),
        RANKS.replace(",", ";").replace("\n", ";;\r\n") + ";;;;\r\n",
        RANKS.replace(",", "\t").replace("\n", "\r"),
        RANKS.replace(",", " , "),
        RANKS.replace("1", "1st choice").replace("2", "2nd").replace("3", "Third"),
        RANKS.replace(",\n", ",undervote\n"),
        "Trees, ranked\nExported,2024\n\n" + RANKS,
        "# " + RANKS,
        beside(RANKS, "Voter ID", 2, 1, 3),
        beside(RANKS, "#", 1, 2, 3),
        beside(RANKS, "", 0, 1, 2),
        beside(RANKS, "Wer", "x", "y", "z"),
        beside(RANKS.replace("Ash,Élm,Oak", "Tree [Ash],Tree [Élm],Tree [Oak]"), "Age", 2, 3, 1),
        'Q1_1,Q1_2,Q1_3\nTree - Ash,Tree - Élm,Tree - Oak\n"{""ImportId"":""QID1""}",,\n' + RANKS[12:],
        RANKS.replace(",\n", ",-99\n"),
        beside("1st,2nd,3rd\n" + PLACES, "First and last name", "x", "y", "z"),
        PLACES,
        "# Trees\nAsh, Élm, Oak\nÉlm, Ash\n\nOak, Élm, Ash",
        "1,2,3\n" + PLACES,
        "Rank 1,Rank 2,Rank 3\n" + PLACES.replace(",\n", ",overvote\n"),
        "Rank 1,Rank 2,Rank 3\n" + PLACES.replace(",\n", ",Élm\n"),
        "Rank 1,Rank 2,Rank 3\n" + PLACES.replace("Élm,Ash,", "Élm,,ASH"),
        "Rank 1,Rank 2,Rank 3\n" + PLACES.replace(",\n", ",Oak|Ash\n"),
        beside("1,2,3\n" + PLACES, "", 0, 1, 2),
        "Third,Second,First\nOak,Élm,Ash\n,Ash,Élm\nAsh,Élm,Oak\n",
        beside("1st,2nd,3rd\n" + PLACES, "Name", "Oak", "Ash", "Élm"),
        beside(PLACES, "a@example.org", "b@example.org", "c@example.org"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert orders(read(text)) == ["Ash>Élm>Oak", "Élm>Ash", "Oak>Élm>Ash"]


@pytest.mark.parametrize(
    "text",
    [
        RANKS.replace("3", "7.0"),
        RANKS.replace(",\n", ",0\n"),
        "Ash,Élm,Oak\n0,1,2\n1,0,\n2,1,0\n",
        beside(RANKS, "Voter", "x", "y", "z") + "\nCounted by the clerk\n1 = best\n",
        "1er choix,2e choix,3ème choix\n" + PLACES + ",,\nCounted by the clerk,,\n",
        "Scelta 3,Scelta 2,Scelta 1\nOak,Élm,Ash\n,Ash,Élm\nAsh,Élm,Oak\n",
        RANKS.replace("1", "1er choix").replace("2", "2ª opción").replace("3", "第3希望"),
    ],
)
def test_a_table_that_is_asked_about_can_be_read_the_same(text):
    assert ["Ash>Élm>Oak", "Élm>Ash", "Oak>Élm>Ash"] in map(orders, offered(text))


TWO_GRIDS = "Chair [A],Chair [B],Clerk [C],Clerk [D]\n1,2,2,1\n"
GRID_AND_LIST = "Venue [A],Venue [B],1st choice,2nd choice\n1,2,D,C\n"
TWO_LISTS = "Chair 1st,Chair 2nd,Clerk 1st,Clerk 2nd\nA,B,D,C\n"
QUALTRICS = (
    "Progress,Trees_1,Trees_4,Q2_1,Q2_2,Q2_2_TEXT\n"
    'Progress,Ash,Elm - wych,"Best fruit\nRank them - Fig","Best fruit\nRank them - Pear",Pear - Text\n'
    + ",".join(
        f'"{{""ImportId"":""{name}""}}"'
        for name in ["progress", "QID1_1", "QID1_2", "QID3_1", "QID3_2", "QID3_2_TEXT"]
    )
    + "\n100,1,2,2,1,Secret\n"
)
TWO_CONTESTS = "Contest,Rank 1,Rank 2\nChair,A,B\nClerk,D,C\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("A,B,C\n5,0,5\n", {"best": "highest"}, ["A=C>B"]),
        ("A;B\n1,5;2,25\n", {"best": "highest"}, ["B>A"]),
        ("A,B,C,D\n1,1,0,0\n", {"best": "lowest", "no_mark": "0"}, ["A=B"]),
        ("A,B,C\n0,1,1\n", {"best": "lowest", "no_mark": ""}, ["A>B=C"]),
        ("A,B,count\n1,2,2\n2,1,1\n1,2,1\n", {}, ["A>B", "A>B", "B>A", "A>B"]),
        ("1st,2nd,Votes\nA,B,2\n,,1\n", {}, ["A>B", "A>B", ""]),
        ("2,A,B\n1,B,A\n", {"count": "1"}, ["A>B", "A>B", "B>A"]),
        ("2,3,1\n", {"layout": "rank_per_candidate"}, ["3>1>2"]),
        ("2,3,1\n", {"layout": "candidate_per_rank"}, ["2>3>1"]),
        ("Rank 1,Rank 2\n12,7\n7,12\n", {}, ["12>7", "7>12"]),
        ("Email,Phone,Ward\n1,2,3\n3,2,1\n", {}, ["Email>Phone>Ward", "Ward>Phone>Email"]),
        ("Age,A,B\n34,1,2\n", {"columns": ["A", "B"]}, ["A>B"]),
        ("1984,Dune\n1984,Emma\nEmma,Dune\n", {}, ["1984>Dune", "1984>Emma", "Emma>Dune"]),
        ("1st,2nd,Ward\nA,B,3\n", {}, ["A>B"]),
        ("Top Gun,First Man,Up\n2,1,3\n", {}, ["First Man>Top Gun>Up"]),
        ("A,B,Why\n2,1,B\n1,2,A\n", {}, ["B>A", "A>B"]),
        ("A\nB\nA\n", {}, ["A", "B", "A"]),
        ("Jo Ash\nAl Elm, Jo Ash\n", {}, ["Jo Ash", "Al Elm>Jo Ash"]),
        ("A,B,C\nA,C,B\nA,B,C\n", {}, ["A>B>C", "A>C>B", "A>B>C"]),
        ("A,B\n", {"header": False}, ["A>B"]),
        ("A B\nB A\n", {"delimiter": "space"}, ["A>B", "B>A"]),
        ("Rank 1,Rank 2,Rank 3\nA,NA,NA\nB,A,NA\n", {}, ["A", "B>A"]),
        ("Rank your top 2 [A],Rank your top 2 [B]\n2,1\n", {}, ["B>A"]),
        ("Rank 1st to 2nd [A],Rank 1st to 2nd [B]\n2,1\n", {}, ["B>A"]),
        ("Respondent ID,Rank the trees,\n,A,B\n71,2,1\n", {}, ["B>A"]),
        ("StartDate,Q1_1,Q1_2\nStart Date,Best - ever - A,Best - ever - B\n2026-01-01,2,1\n", {}, ["B>A"]),
        ("Q [A],Q [B]\n2. sija,1. sija\n", {"layout": "rank_per_candidate"}, ["B>A"]),
        ("Voter,2025,2026\nx,2,1\n", {}, ["2026>2025"]),
        ("ID,Q [A],Q [B]\n1,,\n", {}, [""]),
        (QUALTRICS, {"question": "fruit"}, ["Pear>Fig"]),
        (QUALTRICS, {"question": "Trees"}, ["Ash>Elm - wych"]),
        (TWO_GRIDS, {"question": "clerk"}, ["D>C"]),
        (GRID_AND_LIST, {"question": "1st choice"}, ["D>C"]),
        ("Wer,A,B\nv2,2,1\n", {"layout": "rank_per_candidate"}, ["B>A"]),
        (TWO_LISTS, {"question": "Clerk"}, ["D>C"]),
        (TWO_CONTESTS, {"question": "Clerk"}, ["D>C"]),
    ],
)
def test_ballots(text, options, expected):
    assert orders(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [("2: A > B", "best", "highest"), ("1st,2nd\nA,B\n", "best", "highest"), (RANKS, "sheet", "Trees")],
)
def test_an_option_without_effect_is_pointed_out(text, option, value):
    [warning] = read(text, **{option: value}).warnings
    assert f"{option} had no effect" in warning


def test_too_wide_a_table_is_refused_before_its_columns_are_judged(set_limit):
    set_limit(max_candidates=1000)
    with pytest.raises(tt.InputError, match="1,001 columns is past"):
        read(",".join(f"tree {number}" for number in range(1001)) + "\n1\n")


def test_no_opinion_is_not_unranked():
    assert read("A,B,C\n1,No opinion,\n")[0] == ([[0]], [1], 1)


@pytest.mark.parametrize(
    ("text", "line", "option"),
    [
        ("2,3,1\n1,2,3\n", None, "layout"),
        ("2 3 1\n1 2 3\n", None, "layout"),
        ("Choice 1,Choice 2\n2,1\n", None, "layout"),
        ("A,B,C\n5,5,0\n", None, "best"),
        ("A,B,C\n" + "1,1,3\n" * 10, None, "best"),
        ("A,B\n0.8,0.3\n", None, "best"),
        ("A,B\n-1,1\n", None, "best"),
        (TWO_GRIDS, None, "question"),
        (TWO_LISTS, None, "question"),
        (GRID_AND_LIST, None, "question"),
        (TWO_CONTESTS, None, "question"),
        ("Q [A],Q [B],Q [C]\nx,,\n,x,\n", None, "layout"),
        ("Q [A],Q [B],Q [C]\nGood,Bad,Good\nBad,Good,Fair\n", None, "marks"),
        ("1st,count\nA,1.000\nB,12\n", 2, "decimal"),
        ("ID,Trees\n1,A;B\n2,A;B;C\n", None, "layout"),
        ("A,B\n", 1, "header"),
        ("A, B\n\nB, A, B\n", 3, "no_mark"),
        ("A,B\n1,2\n2,1\nSecret,1\n", 4, None),
        ("A,B\n1,2\n#N/A,1\n", 3, None),
        ("A,B\n1,2\n1,2,3\n", 3, None),
        ("1st,count\nA,1\nB,-1.5\n", 3, None),
        ("Timestamp,Vote [A],Vote [B]\n", None, None),
        ("A,B,C,D\n" + "1,2,2,1\n2,1,2,1\n" * 2, None, "columns"),
        ("ID,Rank the trees\n1,\n", None, "columns"),
        ("Wer,A,B\nSecret1,,\nSecret2,,\n", 1, "header"),
        ("Secret1 - A > B\nSecret2 - B > A\nSecret3 - A > B\n", 1, None),
        ("A > B (Secret1)\nB > A (Secret2)\nA > B (Secret3)\n", 1, None),
        ("Secret1\tA > B\nB > A\n", 1, None),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), None, None),
    ],
)
def test_refusals_name_the_line_and_the_option_and_no_voter(text, line, option):
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert (refusal.value.line, refusal.value.option) == (line, option)
    assert "Secret" not in f"{refusal.value} {refusal.value.choices} {refusal.value.reading}"


def test_the_reading_lists_columns_and_repairs():
    ballots = read("Email,Rank 1,Rank 2,Count\nx@example.org,A,A,1\ny@example.org,skipped,B,2\n")
    assert ballots.reading.used_and_left_out()[0] == ["Rank 1", "Rank 2", "Count"]
    assert ballots.reading.used_and_left_out()[1] == ["Email"]
    assert {repair.what: repair.count for repair in ballots.reading.repairs} == {
        '"skipped" cells read as no mark': 1,
        "skipped ranks passed over": 2,
        "repeated names dropped": 1,
    }
    assert "twice" in ballots.warnings[0]


@pytest.mark.parametrize(("voters", "width"), [(60_000, 10), (5, 3000)])
def test_both_layouts_of_a_large_election_give_its_ballots(voters, width):
    order = np.random.default_rng(1).permuted(np.tile(np.arange(width), (voters, 1)), axis=1)
    names = np.array([f"tree {number}" for number in range(width)])
    for rows in (names[order].tolist(), [names, *(order.argsort(axis=1) + 1).tolist()]):
        ballots = read("".join(",".join(map(str, row)) + "\n" for row in rows))
        choices, places = (np.reshape(part, order.shape) for part in ballots.marks[1:3])
        ranked = np.take_along_axis(choices, places.argsort(axis=1), axis=1)
        assert (np.array(ballots.candidates)[ranked] == names[order]).all()


def test_a_damaged_table_gives_ballots_or_a_refusal():
    chance, elections = random.Random(1), []
    for _ in range(120):
        text = list(chance.choice([RANKS, PLACES, TWO_GRIDS, TWO_CONTESTS, "1st,2nd,count\nA,B,2\n"]))
        for _ in range(3):
            text[chance.randrange(len(text))] = chance.choice(["", *'",;\t\n\r #0.-é\0'])
        with contextlib.suppress(tt.InputError):
            elections.append(read("".join(text), format="table"))
    assert 0 < len(elections) < 120


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C,Floor\n1,2,3,2\n2,1,3,1\n",
        "Floor,A,B,C\n2,1,2,3\n4,2,1,3\n1,1,3,2\n",
        "A,B,C,Floor\n1,1,3,1\n2,1,3,2\n1,2,2,3\n3,1,1,1\n",
        "A,B,C,Floor\n" + "1,1,2,1\n2,1,3,2\n3,2,1,1\n1,3,2,2\n" * 2,
    ],
)
def test_a_column_that_stands_apart_from_the_rankings_is_asked_about(text):
    assert offered(text, best="lowest")[0].candidates == ("A", "B", "C")


@pytest.mark.parametrize(
    "rows",
    ["1,2,2", "1,2,3 2,1,3", "1,2,2 2,1,2", "1,1,2 2,1,1 1,2,3", "1,1,3 1,2,2 3,2,1", "1,2, 1,,2 1,1,1"],
)
def test_ordinary_ties_need_no_assumption(rows):
    assert not read("A,B,C\n" + rows.replace(" ", "\n"), best="lowest", strict=True).warnings


@pytest.mark.parametrize("header", ["A,B,C", "Q [A],Q [B],Q [C]"])
def test_ranks_from_most_to_least_preferred_need_marks_only_for_unknown_words(header):
    text = f"{header}\nMost preferred,2,Least preferred\n2,Least preferred,Most preferred\n"
    assert orders(read(text)) == ["A>B>C", "C>A>B"]
    assert ["A>B>C", "C>A>B"] in map(orders, offered(text.replace("2", "Neutral")))


@pytest.mark.parametrize(
    "text",
    [
        "Name,Party,A,B\nA,x,0,3\nB,y,2,0\n",
        "Party,Name,A,B\nx,A,0,3\ny,B,2,0\n",
        ",Party,A,B\nA,x,0,3\nB,y,2,0\n",
        ",A,B,Party\nA,0,3,x\nB,2,0,y\n",
    ],
)
def test_an_extra_column_of_a_pairwise_matrix_is_named(text):
    with pytest.raises(tt.InputError, match='no row for "Party"; keep one column of labels'):
        read(text, layout="pairwise")
