"""Overvotes and skipped ranks, in each form that can hold them, against the rules read rank by rank."""

import io
import json
import random
from collections import Counter

import pytest

import tallytree as tt
from tallytree.elections.api import run_election
from tallytree.elections.options import ElectionOptions

NAMES, RANKS = ["Ash", "Birch", "Cedar", "Damson"], range(1, 5)


def cards(repeats):
    """A card is the names at each rank."""
    rng = random.Random(3)
    made = [[[name] for name in NAMES]]
    for _ in range(150):
        sizes, left = rng.choices([0, 1, 2], [3, 6, 1], k=len(RANKS)), rng.sample(NAMES, len(NAMES))
        drawn = [rng.sample(NAMES, size) if repeats else [left.pop() for _ in left[:size]] for size in sizes]
        made += [drawn] * any(drawn)
    return made


def as_counted(card, overvote, most, found):
    order, skipped = [], 0
    for names in card:
        if not names:
            skipped += 1
            continue
        if most is not None and skipped > most:
            found["ended"] += 1
            break
        found["passed over"], skipped = found["passed over"] + skipped, 0
        if len(names) > 1 and overvote == "exhaust":
            break
        order += names if len(names) == 1 and names[0] not in order else []
    return [[name] for name in order]


def table(header, rows):
    return "\n".join(",".join(map(str, row)) for row in [header, *rows]) + "\n"


def place_columns(cards, overvote=None, blank=""):
    rows = [[overvote if overvote and own[1:] else "|".join(own) or blank for own in card] for card in cards]
    return table([f"Choice {rank}" for rank in RANKS], rows)


def rank_columns(cards):
    ranks = [{name: rank for rank, names in enumerate(card, 1) for name in names} for card in cards]
    return table(NAMES, [[own.get(name, "") for name in NAMES] for own in ranks])


def long_rows(cards):
    rows = [
        (f"v{voter}", name, rank)
        for voter, card in enumerate(cards)
        for rank, names in enumerate(card, 1)
        for name in (["overvote"] if names[1:] and voter % 2 else names)
    ]
    return table(["voter", "candidate", "rank"], rows)


def clear_ballot(cards):
    header = [f"Choice_1_1:Mayor:{rank}:Vote for 1:{name}:NON" for name in NAMES for rank in RANKS]
    return table(header, [[int(name in own) for name in NAMES for own in card] for card in cards])


def blt(cards):
    places = [["=".join(str(NAMES.index(name) + 1) for name in own) or "-" for own in card] for card in cards]
    return "\n".join(
        ["4 1", *(f"1 {' '.join(own)} 0" for own in places), "0", *map(json.dumps, [*NAMES, "T"])]
    )


FORMS = {
    "bars": place_columns,
    "words": lambda cards: place_columns(cards, "overvote", "undervote"),
    "clear ballot": clear_ballot,
    "blt": blt,
    "long rows": long_rows,
    "rank columns": rank_columns,
}


def read(text, **options):
    return tt.read_ballots(io.BytesIO(text.encode()), **options)


def orders(ballots):
    return [[[ballots.candidates[at] for at in tier] for tier in ballot.tiers] for ballot in ballots]


def repairs(ballots, words):
    return sum(repair.count for repair in ballots.reading.repairs if words in repair.what)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_follows_the_rules_and_says_what_it_did(form):
    written = cards(repeats=form != "rank columns")
    grid = {"best": "lowest", "columns": NAMES} if form == "rank columns" else {}
    rules = [(overvote, most) for overvote in ("skip", "exhaust") for most in (None, 0, 1)]
    for overvote, most in rules + [(None, None)] * (form in ("bars", "words", "clear ballot")):
        ballots, found = (
            read(FORMS[form](written), overvote=overvote, max_skipped_ranks=most, **grid),
            Counter(),
        )
        assert orders(ballots) == [as_counted(card, overvote, most, found) for card in written]
        assert repairs(ballots, "overvotes") == sum(len(names) > 1 for card in written for names in card)
        assert repairs(ballots, "end their ballot") == repairs(ballots, "overvotes") * (overvote == "exhaust")
        assert repairs(ballots, "passed over") == found["passed over"]
        assert repairs(ballots, "ended by more than") == found["ended"]
        assert ("overvote" in str(ballots.warnings)) == (overvote is None)


@pytest.mark.parametrize(
    "text",
    [
        "3: A > B = C > D",
        '{"ballots": [{"ranking": ["A", ["B", "C"], "D"], "count": 3, "no_opinion": ["E", "F"]}]}',
        "# DATA TYPE: toc\n"
        + "".join(f"# ALTERNATIVE NAME {number}: {name}\n" for number, name in enumerate("ABCD", 1))
        + "3: 1,{2,3},4",
        "=A:[A]\n=B:[B]\n=C:[C]\n=D:[D]\n3:A>B=C>D",
    ],
)
def test_equal_ranks_are_overvotes_only_when_asked(text):
    assert orders(read(text)) == [[["A"], ["B", "C"], ["D"]]]
    assert orders(read(text, overvote="skip")) == [[["A"], ["D"]]]
    ended = read(text, overvote="exhaust")
    assert (orders(ended), repairs(ended, "overvotes"), ended.warnings) == ([[["A"]]], 3, ())


def test_scores_have_no_overvotes():
    with pytest.raises(tt.InputError, match="leave overvote unset"):
        read("Ash,Birch\n5,5\n3,1\n", best="highest", overvote="exhaust")


def test_the_report_has_the_rules_and_the_figures(tmp_path):
    path = tmp_path / "cvr.csv"
    path.write_text("1st,2nd,3rd,Count\nAsh,Birch,,4\novervote,Birch,Ash,7\n,,Birch,2\nBirch,Ash,,3\n")
    result = run_election(path, ElectionOptions(overvote="exhaust", max_skipped_ranks=1))
    assert result.winners == ["Ash"]
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<dd>End the ballot</dd>" in page and "end their ballot: 7" in page and "in a row: 2" in page
