"""Markus Schulze's worked examples, with the results that he publishes.

Both are from Free Riding and Vote Management under Proportional Representation by the Single
Transferable Vote.
"""

from tallytree import Ballots
from tallytree.elections.count.methods.proportional import elect as proportional_ranking
from tallytree.elections.count.methods.schulze_stv import elect as stv

STV_EXAMPLE = """60 abcde, 45 acebd, 30 adbec, 15 aedcb, 12 baedc, 48 bcdea, 39 bdace, 21 becad, 27 cadbe,
9 cbaed, 51 cdeab, 33 cebda, 42 daceb, 18 dbeca, 6 dcbae, 54 deabc, 57 eabcd, 36 ebdac, 24 ecadb, 3 edcba"""
RANKING_EXAMPLE = """6 adbce, 12 adecb, 72 adebc, 6 aebdc, 30 bdcea, 48 beadc, 24 bedca, 168 caebd,
108 dbeca, 30 eabdc"""


def example(text):
    rows = [row.split() for row in text.split(",")]
    ranks = [[order.index(name) for name in "abcde"] for _, order in rows]
    return Ballots.from_ranks(ranks, list("abcde"), [int(voters) for voters, _ in rows])


def letters(ballots, positions):
    return "".join(ballots.candidates[position] for position in positions)


def test_the_small_stv_example():
    ballots = example(STV_EXAMPLE)
    assert letters(ballots, stv(ballots, 3, "last").elected) == "ade"


def test_the_small_ranking_example():
    ballots = example(RANKING_EXAMPLE)
    assert letters(ballots, proportional_ranking(ballots, 5, "last").elected) == "ecabd"
