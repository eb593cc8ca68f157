"""Seeded elections in every layout, with awkward names and a form's other columns around them."""

import csv
import io
import random

import pytest

import tallytree as tt

PLAIN = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"]
AWKWARD = [
    *(
        "Weight",
        "Boise ID",
        "Sat 6th June",
        "None",
        "Count",
        "Total",
        "Email",
        "Name",
        "Top Gun",
        "First Man",
    ),
    *(
        "Plan 2",
        "1984",
        "Winner",
        "Tie",
        "Age",
        "Office",
        "Model",
        "Rank",
        "Date",
        "Voter",
        "Mean Girls",
        "NA",
    ),
    *("Last Christmas", "Doe, Jan", "Option A", "Score", "No", "Yes", "Race", "Comments", "Shares", "Team"),
]
ORDINALS = ["1st", "2nd", "3rd", "4th", "5th", "6th"]


def rank_columns(names, orders):
    return [names, *([order.index(n) + 1 if n in order else "" for n in names] for order in orders)]


def grid(names, orders):
    ranks = rank_columns(names, orders)[1:]
    cells = ([rank and f"{ORDINALS[rank - 1]} choice" for rank in row] for row in ranks)
    return [[f"Rank them [{name}]" for name in names], *cells]


def place_columns(names, orders):
    padded = ([*order, *[""] * (len(names) - len(order))] for order in orders)
    return [[f"{ordinal} choice" for ordinal in ORDINALS[: len(names)]], *padded]


def ranking_cells(names, orders):
    return [["Rank them"], *(["".join(f"{name};" for name in order)] for order in orders)]


def long_rows(names, orders):
    marks = ([f"v{at}", name, rank] for at, order in enumerate(orders) for rank, name in enumerate(order, 1))
    return [["voter", "candidate", "rank"], *marks]


def candidate_rows(names, orders):
    header = ["Entry", *(f"Judge {at + 1}" for at in range(len(orders)))]
    return [header, *zip(*rank_columns(names, orders), strict=True)]


def place_rows(names, orders):
    header = ["Place", *(f"Judge {at + 1}" for at in range(len(orders)))]
    return [header, *zip(ORDINALS, *place_columns(names, orders)[1:], strict=False)]


BY_ROW = [rank_columns, grid, place_columns, ranking_cells]
OTHER_COLUMNS = {
    "Timestamp": lambda row, chance: f"2026-03-{row % 28 + 1:02} 10:{row:02}:00",
    "Email Address": lambda row, chance: f"secret{row}@example.org",
    "Your name": lambda row, chance: f"Secret {chr(65 + row % 26)}{row}",
    "Respondent ID": lambda row, chance: 7_700_100 + row,
    "Anything else?": lambda row, chance: chance.choice(["", "", f"Secret remark {chr(65 + row % 26)}"]),
    "Zimmer": lambda row, chance: chance.randint(77_001, 77_999),
}


def election(seed, layout, pool):
    """A table's text, and each ballot's order."""
    chance = random.Random(seed)
    size, voters = chance.randint(3, 6), chance.choice([5, 9, 30])
    orders = [
        chance.sample(range(size), size if row == 0 else chance.randint(2, size)) for row in range(voters)
    ]
    others = chance.sample(sorted(OTHER_COLUMNS), chance.randint(0, 3) * (layout in BY_ROW))
    cells = [others, *([OTHER_COLUMNS[name](row, chance) for name in others] for row in range(voters))]
    names, cut = chance.sample(pool, size), chance.randint(0, len(others))
    orders = [[names[at] for at in order] for order in orders]
    rows = layout(names, orders)
    if others:
        rows = [[*own[:cut], *row, *own[cut:]] for own, row in zip(cells, rows, strict=True)]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode(), orders


def orders_of(ballots):
    return [
        [ballots.candidates[at] for tier in b.tiers for at in tier] for b in ballots for _ in range(b.voters)
    ]


LAYOUTS = pytest.mark.parametrize("layout", [*BY_ROW, long_rows, candidate_rows, place_rows])
SEEDS = range(10)


@LAYOUTS
def test_a_table_is_read_and_its_plan_reads_it_again(layout):
    for seed in SEEDS:
        text, orders = election(seed, layout, PLAIN)
        ballots = tt.read_ballots(io.BytesIO(text))
        again = tt.read_ballots(io.BytesIO(text), **ballots.reading.plan, strict=True)
        assert orders_of(ballots) == orders_of(again) == orders, text
        assert "secret" not in f"{ballots.reading} {ballots.warnings}".lower(), text
        assert "77" not in str(ballots.reading.examples), text


def outcomes(text, options, rounds=2):
    """The ballots of the file or, if it is refused, those of every reading that is offered."""
    try:
        return [tt.read_ballots(io.BytesIO(text), **options)]
    except tt.InputError as refusal:
        readings = refusal.readings
    assert rounds, text
    assert 0 < len(readings) <= 6, text
    return [ballots for each in readings for ballots in outcomes(text, options | each.options, rounds - 1)]


@LAYOUTS
def test_other_names_change_only_the_names_or_ask_and_every_reading_can_be_followed(layout):
    for seed in SEEDS:
        text, orders = election(seed, layout, AWKWARD)
        found = outcomes(text, {})
        assert orders in map(orders_of, found), text
        for ballots in found:
            again = tt.read_ballots(io.BytesIO(text), **ballots.reading.plan, strict=True)
            assert orders_of(again) == orders_of(ballots), text


@pytest.mark.parametrize("layout", [*BY_ROW, long_rows])
def test_shuffling_the_rows_of_a_long_table_changes_nothing(layout):
    chance = random.Random(1)
    # The last candidate is on few ballots, which stand at the end until they are shuffled.
    orders = [chance.sample(PLAIN[:-1], chance.randint(1, 5)) for _ in range(3000)] + [PLAIN[::-1]] * 3
    header, *rows = layout(PLAIN, orders)
    for _ in range(3):
        csv.writer(text := io.StringIO()).writerows([header, *rows])
        assert sorted(orders_of(tt.read_ballots(io.BytesIO(text.getvalue().encode())))) == sorted(orders)
        chance.shuffle(rows)
