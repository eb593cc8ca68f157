"""Seats, the draw, Debian's procedure and the choice of method."""

import io
from collections import Counter
from hashlib import sha256

import networkx as nx
import numpy as np
import pytest

import tallytree as tt
from tests.elections import definition


def count(text, **rules):
    return tt.schulze(tt.read_ballots(io.BytesIO(text.encode())), **rules)


@pytest.mark.parametrize(
    ("seats", "elected", "undecided"),
    [(1, ["Ash"], []), (2, ["Ash"], ["Birch", "Cedar"]), (3, ["Ash", "Birch", "Cedar"], [])],
)
def test_a_tier_across_the_last_seat_is_undecided(seats, elected, undecided):
    result = count("Ash > Birch = Cedar > Elm", seats=seats)
    assert (result.winners, result.elected, result.undecided) == (["Ash"], elected, undecided)
    assert bool(result.warnings) == bool(undecided)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"seats": 3}, "only 2 stand"),
        ({"tie_break": "random_ballot"}, "needs a seed"),
        ({"seed": 1}, "without a draw"),
        ({"quorum": 3}, "default_option"),
        ({"default_option": "Elm"}, "not a candidate"),
        ({"default_option": "Ash", "exclude": ["Ash"]}, "excluded"),
        ({"default_option": "Ash", "supermajority": ["Ash=3:1"]}, "default option cannot"),
        ({"default_option": "Ash", "supermajority": ["Birch=3:0"]}, "NAME=3:1"),
        ({"default_option": "Ash", "supermajority": ["Birch=3:1", "Birch=2:1"]}, "two ratios"),
        ({"method": "schulze_stv"}, "needs seats"),
        ({"method": "proportional", "default_option": "Ash"}, "only with method=schulze"),
    ],
)
def test_rules_that_do_not_fit_are_refused(rules, cause):
    with pytest.raises(tt.InputError, match=cause):
        count("Ash > Birch", **rules)


@pytest.mark.parametrize("rules", [{"method": "proportional"}, {"tie_break": "random_ballot", "seed": 1}])
def test_a_matrix_has_no_ballots(rules):
    with pytest.raises(tt.InputError, match="needs ballots"):
        tt.schulze(tt.Pairwise([[0, 1], [1, 0]]), **rules)


def test_a_seat_that_the_draw_decides_is_a_warning():
    result = count("Ash > Birch = Cedar > Elm", seats=2, tie_break="random_ballot", seed=7)
    assert (result.elected, result.undecided) == (["Ash", result.ties_broken[0][0]], [])
    assert "the draw decided it" in result.warnings[0]


def number(text):
    return int(sha256(text.encode()).hexdigest(), 16)


def drawn_as_documented(ranks, counts, tiers, unranked, seed):
    """The draw, step by step from docs/elections.md. Names are single digits."""
    groups = [[c for c in range(len(tiers)) if tiers[c] == tier] for tier in sorted(set(tiers))]
    tied = [c for group in groups if len(group) > 1 for c in group]
    rows = Counter()
    for row, voters in zip(ranks, counts, strict=True):
        marks = sorted((row[c], c) for c in tied if not np.isnan(row[c]))
        rows[tuple((at > 0 and marks[at - 1][0] == rank, c) for at, (rank, c) in enumerate(marks))] += voters
    pile = [row for row in sorted(rows) for _ in range(rows[row])]
    for draw in range(1, len(rows) + 1):
        row = pile[number(f"{seed}:{draw}") % len(pile)]
        pile = [other for other in pile if other != row]
        place = {c: sum(not tie for tie, _ in row[: at + 1]) for at, (_, c) in enumerate(row)}
        split = []
        for group in groups:
            if unranked == "ignored" and not set(group) <= set(place):
                split.append(group)
            else:
                levels = sorted({place.get(c, 99) for c in group})
                split += [[c for c in group if place.get(c, 99) == level] for level in levels]
        groups = split
    return [[str(c)] for group in groups for c in sorted(group, key=lambda c: number(f"{seed}/{c}"))]


@pytest.mark.parametrize("unranked", ["last", "ignored"])
def test_the_draw_is_the_documented_one_in_any_order_of_the_file(unranked):
    broken = 0
    for seed in range(80):
        rng = np.random.default_rng(seed)
        ranks = np.where(rng.random((6, 7)) < 0.3, np.nan, rng.integers(0, 2, (6, 7)))
        counts, order = rng.integers(1, 3, 6), rng.permutation(7)
        tiers = definition.tiers(definition.paths(definition.pairwise(ranks, counts, unranked))).tolist()
        shuffled = tt.Ballots.from_ranks(ranks[::-1, order], order, counts[::-1])
        result = tt.schulze(shuffled, unranked=unranked, tie_break="random_ballot", seed=seed)
        expected = drawn_as_documented(ranks, counts.tolist(), tiers, unranked, seed)
        assert result.ranking == expected
        ties = [[name for [name] in expected if tiers[int(name)] == tier] for tier in range(7)]
        assert result.ties_broken == [tie for tie in ties if len(tie) > 1]
        broken += len(result.ties_broken)
    assert broken > 40


def test_the_draw_weighs_voters_without_expanding_them():
    ballots = tt.Ballots.from_ranks(
        [[0, 1, 2], [2, 1, 0], [1, 1, 0], [0, 0, 1]], counts=[10**15, 10**15, 1, 1]
    )
    draws = [tt.schulze(ballots, tie_break="random_ballot", seed=seed).ranking for seed in range(60)]
    orders = Counter("".join(name for [name] in ranking) for ranking in draws)
    assert set(orders) == {"012", "210"}
    assert min(orders.values()) > 18


def constitution(votes, default, quorum, ratios):
    """Appendix A.5, steps 2 to 8."""
    left = [
        a
        for a in range(len(votes))
        if a == default
        or (votes[a, default] >= max(quorum, ratios.get(a, 1) * votes[default, a], votes[default, a] + 1))
    ]
    defeats = nx.empty_graph(left, nx.DiGraph)
    defeats.add_edges_from((a, b) for a in left for b in left if votes[a, b] > votes[b, a])
    while True:
        schwartz = [a for a in left if nx.ancestors(defeats, a) <= nx.descendants(defeats, a)]
        inside = {(a, b): (votes[a, b], -votes[b, a]) for a, b in defeats.subgraph(schwartz).edges}
        if not inside:
            return schwartz, left
        defeats.remove_edges_from(pair for pair in inside if inside[pair] == min(inside.values()))


def test_debians_procedure_is_that_of_the_constitution(backend):
    rules = set()
    for seed in range(150):
        rng = np.random.default_rng(seed)
        ranks, counts = rng.integers(0, 5, (9, 6)), rng.integers(1, 4, 9)
        ranks[:, 5] = 3
        result = tt.schulze(
            tt.Ballots.from_ranks(ranks, counts=counts),
            backend=backend,
            default_option="5",
            quorum=6.5,
            supermajority=["0=3:1", "1=3:2"],
        )
        winners, left = constitution(definition.pairwise(ranks, counts), 5, 6.5, {0: 3, 1: 1.5})
        assert result.winners == list(map(str, winners))
        assert {int(option.candidate) for option in result.dropped} == set(range(6)) - set(left)
        assert np.array_equal(
            definition.tiers(result.strongest_paths[np.ix_(left, left)]), result.tiers[left]
        )
        rules |= {option.rule for option in result.dropped}
    assert rules == {"quorum", "majority", "supermajority"}


def test_a_supermajority_is_met_exactly_and_seats_stop_at_the_default():
    rules = {"default_option": "Wait", "supermajority": "Oak=3:1", "seats": 2}
    assert count("3: Oak > Elm > Wait\nElm > Wait > Oak", **rules).elected == ["Oak", "Elm"]
    result = count("5: Oak > Elm > Wait\n2: Elm > Wait > Oak", **rules)
    assert (result.ranking, result.elected) == ([["Elm"], ["Wait"], ["Oak"]], ["Elm"])
    assert result.condorcet_winner == "Oak"
    assert "short of the supermajority of 3:1" in result.why("Oak", "Elm").sentence
    assert "seats left empty: 1 of 2" in result.warnings[0]


@pytest.mark.parametrize(
    ("year", "default", "winner", "dropped"),
    [
        (2006, "None of the Above", "Anthony Towns", {"Ari Pollak", "Jonathan aka Ted Walther"}),
        (2007, "None Of The Above", "Sam Hocevar", {"Simon Richter", "Aigars Mahinovs"}),
    ],
)
def test_debians_leader_elections(corpus, year, default, winner, dropped):
    ballots = tt.read_ballots(corpus / "elections" / f"debian_leader_{year}_tally.txt")
    result = tt.schulze(ballots, default_option=default, quorum=48)
    assert (result.winners, {option.candidate for option in result.dropped}) == ([winner], dropped)


@pytest.mark.parametrize("method", ["proportional", "schulze_stv"])
def test_a_committee_method_gives_the_minority_its_seat(method):
    text = "6: Ash > Birch > Cedar > Elm\n4: Cedar > Elm > Ash > Birch"
    assert count(text, seats=2).elected == ["Ash", "Birch"]
    result = count(text + "\nAsh", seats=2, method=method, analysis=True)
    assert result.winners == result.elected == ["Ash", "Cedar"]
    assert result.ranking[-1] == ["Birch", "Elm"]
    assert result.condorcet_winner == "Ash"
