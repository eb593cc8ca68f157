"""The CPU's sparse kernels, held equal to the plain reference."""

from typing import get_args

import numpy as np
import pytest

from tallytree.elections.options import Strength
from tallytree.kernels.sparse.host_pairs import HostPairs
from tallytree.kernels.sparse.newton import log_odds
from tallytree.kernels.sparse.pairs import MOST_CANDIDATES, Battles
from tallytree.kernels.sparse.plain import PlainPairs


def quiet(fraction):
    assert 0 <= fraction <= 1


def tables(battles, size):
    voters = int(battles.counts.sum()) or len(battles.winners)
    return [kind.tally(battles, size, voters, quiet) for kind in (HostPairs, PlainPairs)]


def random_battles(random, size, rows, most_voters=1, with_ties=False):
    counts = random.integers(0, most_voters + 1, rows * (most_voters > 1))
    return Battles(
        *random.integers(0, size, (2, rows), np.int32), random.random(rows * with_ties) < 0.2, counts
    )


def rows_of(table):
    pairs = np.array(table.to_host(), np.int64)
    return pairs[:, np.lexsort(pairs[1::-1])].tolist()


@pytest.mark.parametrize("most_voters", [1, 3, 5000, 2**40])
def test_every_step_equals_the_reference(most_voters):
    random = np.random.default_rng(most_voters)
    for case in range(40):
        size = int(random.integers(1, 60))
        battles = random_battles(random, size, int(random.integers(8 * size)), most_voters, case % 2)
        host, plain = tables(battles, size)
        assert rows_of(host) == rows_of(plain)
        for strength in get_args(Strength):
            assert np.array_equal(host.tiers(strength, quiet), plain.tiers(strength, quiet))
            worst = [
                np.unique([0, *t.worst_defeats(strength)], return_inverse=True)[1] for t in (host, plain)
            ]
            assert np.array_equal(*worst)
        for step in ("link_counts", "vote_counts", "is_connected", "groups"):
            assert np.array_equal(getattr(host, step)(), getattr(plain, step)()), step
        if most_voters < 2**40:
            assert np.array_equal(log_odds(host, quiet).values, log_odds(plain, quiet).values)


def test_scores_have_the_same_bits_on_many_threads_and_in_any_order():
    random, size = np.random.default_rng(0), 40_000
    battles = random_battles(random, size, 200_000, with_ties=True)
    host, plain = tables(battles, size)
    assert rows_of(host) == rows_of(plain)
    logs = log_odds(host, quiet).values
    assert np.array_equal(logs, log_odds(plain, quiet).values)
    moved = random.permutation(size).astype(np.int32)
    renamed = battles._replace(winners=moved[battles.winners], losers=moved[battles.losers])
    assert np.array_equal(log_odds(HostPairs.tally(renamed, size, 200_000, quiet), quiet).values[moved], logs)


@pytest.mark.parametrize("size", [2**22, 2**22 + 1, MOST_CANDIDATES])
def test_pairs_keep_their_positions_in_strips_of_each_width(size):
    random = np.random.default_rng(size)
    players = np.append(random.integers(0, size, 50), [0, size - 1]).astype(np.int32)
    battles = random_battles(random, len(players), 2000, with_ties=True)
    battles = battles._replace(winners=players[battles.winners], losers=players[battles.losers])
    host, plain = tables(battles, size)
    assert rows_of(host) == rows_of(plain)


def test_a_long_chain_has_its_known_scores_and_tiers():
    size = 1000
    upper, lower = np.arange(size - 1, dtype=np.int32), np.arange(1, size, dtype=np.int32)
    counts = np.repeat([3, 2], size - 1)
    battles = Battles(np.append(upper, lower), np.append(lower, upper), np.empty(0, np.bool_), counts)
    table = HostPairs.tally(battles, size, 5 * size, quiet)
    logs, anchored, settled = log_odds(table, quiet)
    assert settled
    assert not anchored
    assert np.abs(-np.diff(logs) - np.log(3 / 2)).max() < 1e-10
    assert table.tiers("margin", quiet).tolist() == list(range(size))
