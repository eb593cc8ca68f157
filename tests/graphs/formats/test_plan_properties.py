"""What holds for any table of a graph, on seeded ones in every layout."""

import csv
import io
import itertools
import random

import pytest

import tallytree as tt
from tests.graphs.formats.graph_text import edges, read

PLAIN = ["mill", "barn", "well", "gate", "pond", "ford", "yard"]
AWKWARD = ["Weight", "Boise ID", "Sat 6th June", "None", "Source", "Target", "From", "To", "Total", "Name"]
AWKWARD += [
    "Cost",
    "x",
    "y",
    "NA",
    "Lat",
    "Long",
    "Length",
    "Mean Street",
    "id",
    "Start",
    "End",
    "Label",
    "A, B",
]


def edge_rows(names, weights):
    return [[names[a], names[b], weight] for (a, b), weight in weights.items()]


def headed_edges(names, weights):
    return [["from", "to", "km"], *edge_rows(names, weights)]


def unnamed_ends(names, weights):
    return [["Ort", "Nachbar", "Strecke"], *edge_rows(names, weights)]


def neighbours(names, weights):
    listed = [
        [(names[sum(pair) - at], w) for pair, w in weights.items() if at in pair] for at in range(len(names))
    ]
    return [[name, *itertools.chain(*own)] for name, own in zip(names, listed, strict=True)]


def matrix(names, weights):
    size = range(len(names))
    rows = ([0 if a == b else weights.get((min(a, b), max(a, b)), "") for b in size] for a in size)
    return [["", *names], *([name, *row] for name, row in zip(names, rows, strict=True))]


def graph(seed, layout, pool):
    chance = random.Random(seed)
    size = chance.randint(4, 7)
    pairs = {
        *itertools.pairwise(range(size)),
        *chance.sample(list(itertools.combinations(range(size), 2)), 4),
    }
    weights = {pair: chance.randint(1, 40) for pair in chance.sample(sorted(pairs), len(pairs))}
    names = chance.sample(pool, size)
    csv.writer(text := io.StringIO()).writerows(layout(names, weights))
    return text.getvalue().encode(), sorted((*sorted(row[:2]), row[2]) for row in edge_rows(names, weights))


def undirected(graph):
    return sorted((*sorted(pair), weight) for *pair, weight in edges(graph))


def results(text, rounds=3, **options):
    """What the file gives, or what its offered readings lead to. None of them is a dead end."""
    try:
        return [read(text, **options)]
    except tt.InputError as refusal:
        readings = refusal.readings
        assert rounds and 0 < len(readings) <= 6, (text, options, refusal)
    return [found for each in readings for found in results(text, rounds - 1, **options | each.options)]


@pytest.mark.parametrize("layout", [edge_rows, headed_edges, unnamed_ends, neighbours, matrix])
def test_other_names_change_only_the_names_or_ask_and_the_plan_holds(layout):
    for seed, pool in itertools.product(range(10), [PLAIN, AWKWARD]):
        text, expected = graph(seed, layout, pool)
        found = results(text)
        assert len(found) == 1 or pool is AWKWARD or layout is neighbours, text
        right = [each for each in found if isinstance(each, tt.Graph) and undirected(each) == expected]
        assert right, text
        assert undirected(read(text, **right[0].reading.plan, strict=True)) == expected, text


def outcome(text):
    """The options that are offered, or the plan and the tree's weight."""
    try:
        content = read(text)
    except tt.InputError as refusal:
        return sorted(repr(reading.options) for reading in refusal.readings)
    return content.reading.plan, pytest.approx(tt.spanning_tree(content).total_weight)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("from,to,km", "{a},{b},{real}"),
        ("", "{a} {b} {whole}"),
        ("", "{a}\t{b}"),
        ("", "v{a},v{b},{real}"),
        ("Ort,Nachbar,Strecke", "v{a},v{b},{whole}"),
        ("Ort,Nachbar,Strecke", "{a},{b},{real}"),
        ("edge,from,to,km", "{n},{a},{b},{whole}"),
        ("edge,from,to", "{n},{a},{b}"),
        ("from,to,km,price", "{a},{b},{real},{whole}"),
        ("id,x,y", "{n},{real},{whole}"),
        ("", "p{n},{real},{other}"),
        ("", "{n},{real},{other}"),
        ("#Name,a,b,c,d", "s{n},{whole},{a},{b},7"),
    ],
)
def test_shuffling_the_rows_of_a_file_larger_than_the_sample_changes_nothing(header, form):
    chance, rows = random.Random(form), []
    for n in range(1, 2500):
        real, other = (round(chance.uniform(1, 900), 2) for _ in range(2))
        cells = {"a": n // 3, "b": chance.randrange(900), "whole": chance.randint(1, 40)}
        rows.append(form.format(n=n, real=real, other=other, **cells))
    expected = outcome("\n".join([header, *rows]).strip())
    for _ in range(2):
        chance.shuffle(rows)
        assert outcome("\n".join([header, *rows]).strip()) == expected


HEADERS = [
    "from",
    "to",
    "km",
    "weight",
    "name",
    "id",
    "x",
    "y",
    "lat",
    "lon",
    "year",
    "Ort",
    "x1",
    "x2",
    "ST",
]
CELLS = [
    lambda chance, n: chance.choice(PLAIN),
    lambda chance, n: f"s{n}",
    lambda chance, n: n + 1,
    lambda chance, n: chance.randint(1, 9),
    lambda chance, n: round(chance.uniform(1, 80), 2),
    lambda chance, n: chance.choice([chance.randint(1, 9)] * 5 + ["", "NA"]),
]


def random_table(chance):
    kinds = chance.choices(CELLS, k=chance.randint(1, 6))
    rows = [[kind(chance, n) for kind in kinds] for n in range(chance.randint(2, 9))]
    csv.writer(text := io.StringIO()).writerows(
        [chance.sample(HEADERS, len(kinds))] * chance.randrange(2) + rows
    )
    return text.getvalue()


def test_every_offered_reading_can_be_followed():
    followed = 0
    for seed in range(150):
        try:
            read(text := random_table(random.Random(seed)))
        except tt.InputError as refusal:
            followed += sum(len(results(text, **each.options)) for each in refusal.readings)
    assert followed > 150
