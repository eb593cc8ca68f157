"""Random elections against the definition, and what must hold of any election."""

import random
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from tallytree import Ballots, schulze
from tallytree.elections.count.methods.committees.paths import unbeaten
from tallytree.elections.count.methods.committees.profile import profile_of
from tallytree.elections.count.methods.committees.vote_management import VoteManagement
from tallytree.elections.count.methods.proportional import elect as proportional_ranking
from tallytree.elections.count.methods.schulze_stv import elect as stv
from tests.elections.count.methods.committees import definition

METHODS = pytest.mark.parametrize("method", [proportional_ranking, stv])


def elections(count):
    """Few voters and few places, so that ties of every kind are common."""
    rng = random.Random(1804)
    for _ in range(count):
        size, places, heaviest = rng.randint(2, 6), rng.choice([2, 3, 4, 50]), rng.choice([1, 3, 2**58])
        rows = [
            (rng.randint(1, heaviest), [rng.randint(1, places) for _ in range(size)])
            for _ in range(rng.randint(1, 8))
        ]
        yield rows, rng.randint(1, min(size, 4))


def ballots_of(rows):
    """Place 4 goes in as unranked wherever it is a ballot's last."""
    ranks = [[np.nan if place == max(places) == 4 else place for place in places] for _, places in rows]
    return Ballots.from_ranks(ranks, counts=[voters for voters, _ in rows])


@pytest.mark.parametrize(("method", "name"), [(proportional_ranking, "proportional"), (stv, "stv")])
def test_the_winning_sets_are_the_definitions(method, name):
    ties = broken = 0
    for rows, seats in elections(200):
        expected = getattr(definition.Election(rows), name)(seats)
        committee = method(ballots_of(rows), seats, "last")
        assert committee.winning_sets == sorted(map(sorted, expected)), (rows, seats)
        assert sorted(committee.elected) == sorted(frozenset.intersection(*expected))
        assert sorted(committee.elected + committee.undecided) == sorted(frozenset.union(*expected))
        ties += bool(committee.undecided)
        broken += bool(committee.warnings)
    assert ties > 10 and broken > 3


def test_a_strength_is_the_most_that_can_flow_to_every_member():
    for rows, seats in elections(100):
        ballots, outsider = ballots_of(rows), len(rows[0][1]) - 1
        committee = tuple(range(min(seats, outsider)))
        found = VoteManagement(profile_of(ballots, False)).strength(committee, outsider) * ballots.num_voters
        network = nx.DiGraph()
        for pattern, weight in definition.completed(rows, committee, outsider).items():
            network.add_edge("voters", pattern, capacity=weight)
            network.add_edges_from((pattern, member) for member in committee if pattern[member] > 0)
        for quota, reached in [(found, True), (found + Fraction(1, 10**30), False)]:
            network.add_edges_from((member, "seats", {"capacity": quota}) for member in committee)
            assert (nx.maximum_flow_value(network, "voters", "seats") == quota * len(committee)) == reached


def test_unbeaten_nodes_of_sparse_graphs():
    rng = random.Random(2)
    for _ in range(500):
        nodes, spread = range(rng.randint(1, 9)), rng.choice([1, 3, 50])
        outcomes = [
            (a, b, Fraction(rng.randint(-spread, spread), 3))
            for a, b in combinations(nodes, 2)
            if rng.random() < 0.4
        ]
        both_ways = {(a, b): (0, m) for a, b, m in outcomes} | {(b, a): (0, -m) for a, b, m in outcomes}
        assert unbeaten(nodes, outcomes) == definition.unbeaten(nodes, both_ways)


@METHODS
def test_permuting_the_candidates_permutes_the_result(method):
    rng = random.Random(3)
    for rows, seats in elections(150):
        size = len(rows[0][1])
        old = rng.sample(range(size), size)
        before = method(ballots_of(rows), seats, "last")
        after = method(ballots_of([(n, [places[c] for c in old]) for n, places in rows]), seats, "last")
        assert [sorted(old[c] for c in tier) for tier in after.tiers] == before.tiers
        assert sorted(old[c] for c in after.undecided) == before.undecided


@METHODS
def test_a_count_is_that_many_ballots(method):
    for rows, seats in elections(100):
        rows = [(voters % 4, places) for voters, places in rows] + [(1, rows[0][1])]
        singly = [(1, places) for voters, places in rows for _ in range(voters)]
        assert method(ballots_of(rows), seats, "last") == method(ballots_of(singly), seats, "last")


@METHODS
def test_one_seat_goes_to_the_schulze_winner_by_ratio(method):
    for rows, _ in elections(200):
        ballots = ballots_of(rows)
        committee = method(ballots, 1, "last")
        names = [ballots.candidates[c] for c in committee.elected + committee.undecided]
        assert names == list(schulze(ballots, "ratio", "cpu").winners)


def test_stv_gives_a_solid_coalition_its_droop_quotas():
    rng = random.Random(4)
    for _ in range(60):
        rows = [(rng.randint(1, 30), rng.sample(range(10, 16), 6)) for _ in range(5)]
        loyal = [
            (rng.randint(1, 40), [*rng.sample(range(3), 3), *rng.sample(range(5, 8), 3)]) for _ in range(2)
        ]
        ballots, seats = ballots_of(rows + loyal), rng.randint(2, 3)
        quotas = (sum(voters for voters, _ in loyal) * (seats + 1) - 1) // ballots.num_voters
        for members in stv(ballots, seats, "last").winning_sets:
            assert sum(member < 3 for member in members) >= quotas


def test_more_seats_only_lengthen_the_proportional_ranking():
    for rows, seats in elections(100):
        ballots = ballots_of(rows)
        short = proportional_ranking(ballots, seats, "last").tiers
        assert proportional_ranking(ballots, len(ballots.candidates), "last").tiers[: len(short)] == short
