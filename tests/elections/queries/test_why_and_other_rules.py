"""Why, the top sets and the other rules' winners, each against its definition."""

from itertools import combinations, pairwise, permutations

import networkx as nx
import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.count.tally import Tally
from tests.elections import definition


def random_election(seed, size=6, rows=7):
    rng = np.random.default_rng(seed)
    ranks = np.where(rng.random((rows, size)) < 0.25, np.nan, rng.integers(0, size, (rows, size)))
    return ranks, rng.integers(1, 4, rows), rng.random((rows, size)) < 0.05


def counted(ranks, counts, aside, **rules):
    return tt.schulze(tt.Ballots.from_ranks(ranks, counts=counts, no_opinion=aside), **rules)


@pytest.mark.parametrize("strength", definition.STRENGTHS)
def test_why_gives_real_paths_that_are_the_strongest(backend, strength):
    measure = definition.STRENGTHS[strength]
    for seed, size in [*((seed, 5) for seed in range(6)), (6, 70)]:
        ranks, counts, aside = random_election(seed, size)
        result = counted(ranks, counts, aside, strength=strength, backend=backend)
        votes = definition.pairwise(ranks, counts, no_opinion=aside)
        paths = definition.paths(votes, strength)
        for a, b in permutations({0, 1, 2, size - 1}, 2):
            why = result.why(str(a), str(b))
            assert (why.votes, why.against) == (votes[a, b], votes[b, a])
            assert why.winner == {1: str(a), 0: None, -1: str(b)}[np.sign(paths[a, b] - paths[b, a])]
            assert (why.path is None) == (paths[a, b] == 0)
            if why.path:
                stops = [a, *(int(link.loser) for link in why.path.links)]
                links = [(int(link.winner), link.votes, link.against) for link in why.path.links]
                assert links == [(i, votes[i, j], votes[j, i]) for i, j in pairwise(stops)]
                weakest = measure(why.path.weakest.votes, why.path.weakest.against)
                assert weakest == min(measure(won, lost) for _, won, lost in links)
                stronger = nx.empty_graph(size, nx.DiGraph)
                for i, j in np.argwhere(votes > votes.T).tolist():
                    if measure(int(votes[i, j]), int(votes[j, i])) > weakest:
                        stronger.add_edge(i, j)
                assert stops[-1] == b
                assert not nx.has_path(stronger, a, b)


def test_why_explains_a_win_against_the_head_to_head(corpus):
    result = tt.schulze(tt.read_ballots(corpus / "elections" / "wikipedia_45_voters.txt"))
    assert result.why("C", "E").sentence == (
        "E beats C: the path E → D → C has 28 votes at its weakest link, and the strongest path back has "
        "only 24 votes. Head to head, voters prefer C by 24 to 21."
    )
    with pytest.raises(tt.InputError, match="same candidate"):
        result.why("C", "C")
    with pytest.raises(tt.InputError, match='b names "Z"'):
        result.why("C", "Z")


def test_top_sets_are_those_of_their_definitions(backend):
    groups = [list(group) for size in range(1, 7) for group in combinations(range(6), size)]
    kinds = set()
    for seed in range(80):
        ranks, counts, aside = random_election(seed)
        result = counted(ranks, counts, aside, backend=backend)
        votes = definition.pairwise(ranks, counts, no_opinion=aside)
        wins = votes > votes.T
        smith = next(set(group) for group in groups if np.delete(wins[group], group, axis=1).all())
        unbeaten = [set(group) for group in groups if not np.delete(wins[:, group], group, axis=0).any()]
        schwartz = set().union(*(group for group in unbeaten if not any(less < group for less in unbeaten)))
        assert set(map(int, result.smith_set)) == smith
        assert set(map(int, result.schwartz_set)) == schwartz
        assert result.condorcet_winner == (str(*smith) if len(smith) == 1 else None)
        kinds.add((len(smith) > 1, smith == schwartz))
    assert len(kinds) == 3


def test_each_rule_that_changes_the_winners_is_a_warning():
    changes = 0
    for seed in range(60):
        ranks, counts, aside = random_election(seed)
        result = counted(ranks, counts, aside)
        for other in result.alternatives:
            votes = definition.pairwise(ranks, counts, other.unranked, aside)
            winners = np.flatnonzero(definition.tiers(definition.paths(votes, other.strength)) == 0)
            assert other.winners == list(map(str, winners))
            rule = f"strength={other.strength} " if other.unranked == "last" else "unranked=ignored "
            warned = [warning for warning in result.warnings if rule in warning]
            assert len(warned) == (other.winners != result.winners)
            assert all(f'"{name}"' in warning for warning in warned for name in other.winners)
            changes += len(warned)
    assert changes > 10


@pytest.mark.parametrize("unranked", ["last", "ignored"])
def test_one_row_and_column_come_straight_from_the_marks(unranked):
    ranks, counts, aside = random_election(0, 2050, 5)
    tally = Tally(tt.Ballots.from_ranks(ranks, counts=counts, no_opinion=aside), "margin", unranked, "cpu")
    votes = definition.pairwise(ranks, counts, unranked, aside)
    for candidate in range(0, 2050, 50):
        assert np.array_equal(tally.head_to_head(candidate), [votes[candidate], votes[:, candidate]])


def test_a_large_election_is_analysed_on_request():
    ranks = np.full((3, 2100), np.nan)
    ranks[:, :3] = [[0, 1, 2], [2, 0, 1], [1, 2, 0]]
    cycle = tt.Ballots.from_ranks(ranks)
    result = tt.schulze(cycle)
    assert (result.report().smith_set, result.report().alternatives) == (None, None)
    assert result.smith_set == tt.schulze(cycle, analysis=True).report().smith_set == ["0", "1", "2"]
    assert [link.loser for link in result.why("0", "2").path.links] == ["1", "2"]
    report = tt.schulze(tt.Ballots.from_ranks(ranks[:1])).report()
    assert (report.condorcet_winner, report.schwartz_set) == ("0", ["0"])
