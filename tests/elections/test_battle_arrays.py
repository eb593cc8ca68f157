import io

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.formats.packed import write


@pytest.mark.parametrize("rows", [10, 500])
def test_battles_are_ballots_of_two(rows):
    random = np.random.default_rng(0)
    (winners, losers), counts = random.integers(0, 5, (2, rows)), random.integers(0, 4, rows)
    tied = random.random(rows) < 0.3
    ranks = np.full((rows, 5), np.nan)
    ranks[np.arange(rows), winners], ranks[np.arange(rows), losers] = 0, ~tied
    expected = tt.rank(tt.Ballots.from_ranks(ranks, counts=counts), "bradley_terry", unranked="ignored")
    result = tt.rank(tt.Ballots.from_battles(winners, losers, 5, counts, tied=tied), "bradley_terry")
    assert (result.scores, result.num_voters) == (expected.scores, expected.num_voters)
    assert np.array_equal(result.pairwise, expected.pairwise)


def test_numbered_candidates_are_names():
    ballots = tt.Ballots.from_battles([0, 3, 1], [3, 1, 1], tied=[False, True, False])
    assert list(ballots) == [([[0], [3]], [], 1), ([[1, 3]], [], 1), ([], [], 1)]
    assert [name in ballots.candidates for name in ("3", "03", "4", "٣", 3)] == [True] + [False] * 4
    assert (list(ballots.only([3, 0]).candidates), ballots.only([3, 0]).candidates.index("0")) == (
        ["3", "0"],
        1,
    )
    alone, absent = ballots.warnings
    assert alone.startswith("1 of the battles")
    assert absent.endswith('"2"')


@pytest.mark.parametrize("names", [None, ["Ash", "Birch", "Cedar"]])
def test_the_client_packs_them_as_they_are(names):
    ballots = tt.Ballots.from_battles([0, 2], [2, 1], names, [4, 5], tied=[0, 1]).only([2, 0])
    write(ballots, file := io.BytesIO())
    read = tt.read_ballots(io.BytesIO(file.getvalue()))
    assert "marks" not in vars(read)
    assert (list(read), list(read.candidates)) == (list(ballots), list(ballots.candidates))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"losers": [1]}, "losers must be one row"),
        ({"winners": [[0, 1]]}, "winners must be one row"),
        ({"winners": ["Ash", "Birch"]}, "whole numbers"),
        ({"winners": [0.5, 1]}, "whole numbers"),
        ({"winners": None}, "winners must be"),
        ({"losers": [-1, 0]}, "negative"),
        ({"losers": [2**32, 0]}, "TALLYTREE_MAX_CANDIDATES"),
        ({"candidates": ["Ash"]}, "only 1 candidates"),
        ({"candidates": ["Ash", "Ash"]}, "two candidates are named"),
        ({"candidates": 1.5}, "list of names, or their number"),
        ({"tied": [2, 0]}, "true and false"),
        ({"counts": [0, 0]}, "no battles"),
        ({"winners": [], "losers": []}, "no battles"),
    ],
)
def test_bad_arrays_are_refused(arguments, words):
    with pytest.raises(tt.InputError, match=words):
        tt.Ballots.from_battles(**{"winners": [0, 1], "losers": [1, 0]} | arguments)
