import pytest

from tests.elections.formats.ballot_text import named, read, refusal

DECLARED = "=A:[Ash]\n=B:[Birch]\n=C:[Cedar]\n"


@pytest.mark.parametrize(
    "text",
    [
        DECLARED + "3:A>B=C\n2:C",
        '{title: "Trees"}\n{ballotcount: 5}\n3: Ash > Birch = Cedar # late\n2: Cedar',
        "[Ash]: A\n[Birch]: B\n[Cedar]: C\n3 * A > B = C\n2 * C",
        '3: [Ash] > "Birch" = Cedar: {"ward": 1}\n2: [Cedar]',
        "3: Birch/2, Ash/10, Cedar/2\n2: Cedar/1",
        DECLARED + "3: A/5 > B/2 = C/2\n2: [Cedar]/1",
    ],
)
def test_ways_to_write_one_election(text):
    ballots = read(text)
    assert named(ballots) == [(3, [["Ash"], ["Birch", "Cedar"]]), (2, [["Cedar"]])]
    assert (ballots.reading.format, ballots.warnings) == ("abif", ())


def test_brackets_may_bring_a_new_name():
    ballots = read(DECLARED + "1: [Oak, red] > A")
    assert ballots.candidates == ("Ash", "Birch", "Cedar", "Oak, red")
    assert "Oak, red" in ballots.warnings[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1: A > Brich", 'the nearest is "Birch"'),
        ("1: A > [Ash]", "twice"),
        ("1: A, B", "no order"),
        ("1: A/1 > B/2", "contradict"),
        ("1: A > [B", "breaks off"),
        ("1.5: A", "count"),
        ("A > B", "no ballot"),
        ("=A:[Alder]", "declared twice"),
        ("{ballotcount: 9}", "cut short"),
    ],
)
def test_refusals(line, cause):
    message = refusal(f"{DECLARED}{line}\n2: A > B")
    assert message.startswith("line 4: ") and cause in message


def test_a_name_without_a_score_stands_and_is_unranked():
    ballots = read("3: A/5, B/2, C\n")
    assert (ballots.candidates, named(ballots)) == (("A", "B", "C"), [(3, [["A"], ["B"]])])
    assert ballots.warnings == ('these have no score on some ballots, and are unranked there: "C"',)
