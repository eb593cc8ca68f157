"""Anyone can upload a packed file, and kernels trust what is read from it."""

import io

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.formats import packed as packed_ballots
from tallytree.graphs.formats import packed as packed_graphs
from tests.damage import read_or_refuse_when_damaged

BALLOTS = tt.Ballots.from_ranks([[1, 2, 3], [2, None, 1]])


def packed(format, thing):
    format.write(thing, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("part", "at", "value"),
    [
        ("offsets", 0, 1),
        ("offsets", 1, 6),
        ("offsets", 2, 4),
        ("choices", 0, 3),
        ("choices", 0, -1),
        ("choices", 0, 1),
        ("places", 0, 3),
        ("places", 0, -2),
        ("counts", 0, -5),
    ],
)
def test_unsound_marks_are_refused(part, at, value):
    ballots = tt.Ballots.from_ranks([[1, 2, 3], [2, None, 1]])
    getattr(ballots.marks, part)[at] = value
    with pytest.raises(tt.InputError, match="damaged"):
        tt.read_ballots(io.BytesIO(packed(packed_ballots, ballots)))


@pytest.mark.parametrize("election", [BALLOTS, tt.Pairwise([[0, 1], [2, 0]])])
def test_a_damaged_election_is_read_or_refused(election):
    read_or_refuse_when_damaged(tt.read_ballots, packed(packed_ballots, election), "packed")


@pytest.mark.parametrize(
    "graph",
    [
        tt.Graph([0], [1], [0.5], names=["mill", "é"], required=[1]),
        tt.Points(np.eye(2), names=range(4, 0, -2)),
    ],
)
def test_a_damaged_graph_is_read_or_refused(graph):
    read_or_refuse_when_damaged(tt.read_graph, packed(packed_graphs, graph), "packed")


def test_the_other_kind_of_job_is_refused():
    with pytest.raises(tt.InputError, match="other kind"):
        tt.read_graph(io.BytesIO(packed(packed_ballots, BALLOTS)))
