"""Borda's count and reciprocal rank fusion, against their definitions in exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

import tallytree as tt
from tests.elections.count.methods.test_other_methods import read


def tiers_of(scores):
    return [
        {name for name in scores if scores[name] == own} for own in sorted({*scores.values()}, reverse=True)
    ]


def places_taken(row, candidate):
    return range(int(np.sum(row < row[candidate])) + 1, int(np.sum(row <= row[candidate])) + 1)


@pytest.mark.parametrize("seed", range(20))
def test_both_follow_their_definitions(seed):
    random = np.random.default_rng(seed)
    size, voters, k = map(int, random.integers(1, 8, 3))
    ranks = np.where(random.random((voters, size)) < 0.3, np.nan, random.integers(0, size, (voters, size)))
    counts = [int(count) << 58 * (seed % 2) for count in random.integers(1, 3, voters)]
    borda, rrf = ({str(at): Fraction() for at in range(size)} for _ in range(2))
    for row, count in zip(np.nan_to_num(ranks, nan=size), counts, strict=True):
        for at in range(size):
            places = places_taken(row, at)
            borda[str(at)] += Fraction(count * sum(size + 1 - place for place in places), len(places))
            rrf[str(at)] += sum(Fraction(count, k + place) for place in places if row[at] < size) / Fraction(
                len(places)
            )
    ballots = tt.Ballots.from_ranks(ranks, counts=counts)
    for result, exact in ((tt.rank(ballots, "borda"), borda), (tt.rank(ballots, "rrf", rrf_k=k), rrf)):
        assert list(map(set, result.ranking)) == tiers_of(exact)
        assert result.scores == pytest.approx(
            {name: float(score) for name, score in exact.items()}, rel=1e-14
        )


def test_equal_sums_of_different_fractions_tie():
    ranks = np.tile(np.arange(1.0, 46), (2, 1))
    ranks[1, [9, 44]] = 45, 10  # 1/70 + 1/105 = 2/84
    assert ["9", "23", "44"] in tt.rank(tt.Ballots.from_ranks(ranks), "rrf").ranking


def test_whoever_is_not_compared_gets_bordas_average():
    assert tt.rank(read("A>B\nC"), "borda", unranked="ignored").scores == {"A": 4.5, "C": 4, "B": 3.5}


def test_borda_orders_a_tier_and_says_so(tmp_path):
    ballots = read("A>C>D>B\nB>A>C>D")
    result = tt.rank(ballots, tie_break="borda")
    assert (tt.rank(ballots).winners, result.winners, result.ties_broken) == (["A", "B"], ["A"], [["A", "B"]])
    assert 'first place was tied between "A", "B", and Borda’s count decided it' in result.warnings
    assert result.why("A", "B").sentence.endswith("Borda’s count put A first.")
    assert (
        tt.rank(tt.Pairwise(result.pairwise, result.candidates), tie_break="borda").ranking == result.ranking
    )
    result.save(tmp_path / "report.html")
    assert "draw" not in (tmp_path / "report.html").read_text().partition("<body")[2]
    assert tt.rank(read("A>B\nB>A"), tie_break="borda").ranking == [["A", "B"]]


def test_k_belongs_to_rrf_and_reaches_its_resamples():
    ballots = read("A>B>C")
    with pytest.raises(tt.InputError, match="rrf_k works only with method=rrf"):
        tt.rank(ballots, rrf_k=1)
    assert tt.rank(ballots, "rrf", rrf_k=1, resamples=2).intervals[0].low == 0.5
