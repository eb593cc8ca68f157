"""The GPU's table of pairs equals the plain one on small logs, and the host's on large and awkward ones."""

import numpy as np
import pytest

from tallytree.errors import BackendError
from tallytree.kernels import cuda
from tallytree.kernels.sparse import newton
from tallytree.kernels.sparse.gpu import DevicePairs
from tallytree.kernels.sparse.host_pairs import HostPairs
from tallytree.kernels.sparse.pairs import MOST_CANDIDATES, Battles
from tallytree.kernels.sparse.plain import PlainPairs

pytestmark = pytest.mark.usefixtures("gpu")

STRENGTHS = ("winning_votes", "margin", "winning_then_losing", "ratio")
SIZE = 30_000
EVERYONE = np.arange(SIZE)


def unheard(fraction):
    assert 0 <= fraction <= 1


def log_of(winners, losers, tied=(), counts=()):
    return Battles(*map(np.ascontiguousarray, (winners, losers, tied, counts), ("i4", "i4", "?", "i8")))


def tallied(table, battles, size):
    return table.tally(battles, size, int(battles.counts.sum()) or len(battles.winners), unheard)


def in_order(pairs):
    return np.array(pairs, np.uint64)[:, np.lexsort((pairs.second, pairs.first))]


def places(numbers):
    return np.unique(np.append(numbers, 0), return_inverse=True)[1]


def assert_alike(reference, battles, size, strengths=STRENGTHS, fitted=True):
    ours, theirs = tallied(DevicePairs, battles, size), tallied(reference, battles, size)
    np.testing.assert_array_equal(in_order(ours.to_host()), in_order(theirs.to_host()))
    for step in ("link_counts", "vote_counts", "is_connected", "groups"):
        np.testing.assert_array_equal(getattr(ours, step)(), getattr(theirs, step)(), step)
    for strength in strengths:
        np.testing.assert_array_equal(ours.tiers(strength, unheard), theirs.tiers(strength, unheard))
        np.testing.assert_array_equal(*(places(table.worst_defeats(strength)) for table in (ours, theirs)))
    if fitted:
        np.testing.assert_equal(newton.log_odds(ours, unheard), newton.log_odds(theirs, unheard))


@pytest.mark.parametrize("most", [None, 3, 1000, 2**40])
def test_small_logs_give_the_plain_results_to_the_bit(most, monkeypatch):
    # Where counts are vast the fit settles slowly, and its first passes show as much as all would.
    monkeypatch.setattr(newton, "_MOST_PASSES", 150)
    monkeypatch.setattr(newton, "_MOST_CANDIDATE_PASSES", 0)
    rng = np.random.default_rng(most or 0)
    for _ in range(40):
        size = int(rng.integers(1, 40))
        rows = int(size * rng.choice([0, 0.5, 1, 2, 4, 30]))
        tied = rng.random(rows) < 0.2 if rng.random() < 0.5 else ()
        counts = rng.integers(0, most, rows) if most else ()
        assert_alike(PlainPairs, log_of(*rng.integers(0, size, (2, rows)), tied, counts), size)


def games(rng, rows=20 * SIZE):
    return rng.integers(0, SIZE, (2, rows))


def leagues(rng):
    winners, losers = games(rng)
    return log_of(winners, losers // 5 * 5 + winners % 5)


def hub(rng):
    won = rng.random(SIZE) < 0.5
    return log_of(np.where(won, 7, EVERYONE), np.where(won, EVERYONE, 7), counts=rng.integers(1, 9, SIZE))


SHAPES = {
    "games": lambda rng: log_of(*games(rng), rng.random(20 * SIZE) < 0.1),
    "few games": lambda rng: log_of(*games(rng, 2 * SIZE)),
    "leagues": leagues,
    "no upsets": lambda rng: log_of(*np.sort(games(rng), axis=0)),
    "distinct strengths": lambda rng: log_of(*games(rng, 5 * SIZE), counts=rng.integers(1, 2**30, 5 * SIZE)),
    "path": lambda rng: log_of(EVERYONE[:-1], EVERYONE[1:]),
    "cycle": lambda rng: log_of(EVERYONE, np.roll(EVERYONE, 1)),
    "small cycles": lambda rng: log_of(
        EVERYONE, EVERYONE // 3 * 3 + (EVERYONE + 1) % 3, counts=rng.integers(1, 4, SIZE)
    ),
    "hub": hub,
    "one pair": lambda rng: log_of(*games(rng) % 2),
    "only ties": lambda rng: log_of(*games(rng), np.ones(20 * SIZE)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_hosts_results_to_the_bit(shape):
    assert_alike(HostPairs, SHAPES[shape](np.random.default_rng(1)), SIZE)


def test_the_last_of_the_most_candidates_keep_their_positions():
    rng = np.random.default_rng(2)
    players = np.append(rng.integers(0, MOST_CANDIDATES, 500), [0, MOST_CANDIDATES - 1])
    battles = log_of(*rng.choice(players, (2, 20_000)))
    assert_alike(HostPairs, battles, MOST_CANDIDATES, ["margin"], fitted=False)


@pytest.mark.parametrize("shape", ["games", "leagues", "hub"])
def test_little_is_left_for_the_host_to_rank(shape):
    battles = SHAPES[shape](np.random.default_rng(3))
    links = cuda.native().DevicePairs(*battles, SIZE, unheard).links("winning_votes")
    links.thin(unheard)
    assert len(links.to_host()[0]) < len(battles.winners) / 20


def test_a_log_too_large_for_the_gpu_is_refused(set_limit):
    set_limit(max_gpu_bytes=20 << 20)
    with pytest.raises(BackendError, match="600,000 comparisons needs"):
        tallied(DevicePairs, leagues(np.random.default_rng(4)), SIZE)
