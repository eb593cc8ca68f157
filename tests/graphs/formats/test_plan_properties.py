"""Seeded graphs in every layout, under plain names and under awkward ones."""

import csv
import io
import itertools
import random

import pytest

import tallytree as tt

PLAIN = ["mill", "barn", "well", "gate", "pond", "ford", "yard"]
AWKWARD = [
    *(
        "Weight",
        "Boise ID",
        "Sat 6th June",
        "None",
        "Source",
        "Target",
        "From",
        "To",
        "Total",
        "Name",
        "Cost",
    ),
    *("x", "y", "NA", "Lat", "Long", "Length", "Mean Street", "id", "Start", "End", "Label", "A, B"),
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


def edges_of(read):
    ends = zip(*(read.names_of(side).to_pylist() for side in (read.sources, read.targets)), strict=True)
    return sorted((*sorted(pair), weight) for pair, weight in zip(ends, read.weights.tolist(), strict=True))


@pytest.mark.parametrize("layout", [edge_rows, headed_edges, unnamed_ends, neighbours, matrix])
def test_other_names_change_only_the_names_or_add_an_assumption_and_the_plan_holds(layout):
    for seed in range(30):
        text, edges = graph(seed, layout, PLAIN)
        plain = tt.read_graph(io.BytesIO(text))
        assert edges_of(plain) == edges, text
        text, edges = graph(seed, layout, AWKWARD)
        renamed = tt.read_graph(io.BytesIO(text))
        assert edges_of(renamed) == edges or len(renamed.reading.assumptions) > len(
            plain.reading.assumptions
        ), text
        again = tt.read_graph(io.BytesIO(text), **renamed.reading.plan, strict=True)
        assert edges_of(again) == edges_of(renamed), text
