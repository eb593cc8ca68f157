"""Each method against its definition, written out slowly and with every way out of each tie."""

import io
import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

import tallytree as tt
from tallytree.elections.method_table import METHODS
from tests.elections import definition
from tests.expected import cases

SINGLE_WINNER = [name for name, method in METHODS.items() if not method.elects_committee]
TENNESSEE = """42: Memphis > Nashville > Chattanooga > Knoxville
26: Nashville > Chattanooga > Knoxville > Memphis
15: Chattanooga > Knoxville > Nashville > Memphis
17: Knoxville > Chattanooga > Nashville > Memphis"""


def read(text, **options):
    return tt.read_ballots(io.BytesIO(text.encode()), **options)


def elections(count, most=5):
    rng = np.random.default_rng(most)
    for _ in range(count):
        size, rows = rng.integers(2, most + 1), rng.integers(1, 9)
        ranks = rng.integers(0, rng.choice([3, 1000]), (rows, size)).astype(float)
        ranks[rng.random(ranks.shape) < rng.choice([0, 0.3])] = np.nan
        yield ranks, rng.integers(1, rng.choice([2, 30]), rows)


def best_places(outcomes):
    """Tiers by the best place that each candidate has in any of the outcomes, which are tiers."""
    return np.unique(np.min([(t[:, None] > t).sum(axis=1) for t in outcomes], axis=0), return_inverse=True)[1]


def ranked_pairs(counts, strength):
    wins = list(zip(*np.nonzero(counts > counts.T), strict=True))

    def key(win):
        return definition.STRENGTHS[strength](int(counts[win]), int(counts.T[win]))

    equals = [list(run) for _, run in itertools.groupby(sorted(wins, key=key, reverse=True), key)]
    if max(map(len, equals), default=0) > 5:
        return
    for order in itertools.product(*map(itertools.permutations, equals)):
        above = np.eye(len(counts), dtype=bool)
        for a, b in itertools.chain(*order):
            if not above[b, a]:
                above |= np.outer(above[:, a], above[b])
        yield definition.tiers(above)


def runoff_winners(ranks, counts, standing):
    if len(standing) == 1:
        return set(standing)
    votes = dict.fromkeys(standing, Fraction(0))
    for row, count in zip(ranks, counts, strict=True):
        if marked := [own for own in standing if not np.isnan(row[own])]:
            tops = [own for own in marked if row[own] == min(row[marked])]
            for own in tops:
                votes[own] += Fraction(int(count), len(tops))
    last = [own for own in standing if votes[own] == min(votes.values())]
    return set().union(*(runoff_winners(ranks, counts, [c for c in standing if c != gone]) for gone in last))


@pytest.mark.parametrize("strength", definition.STRENGTHS)
def test_condorcet_methods_follow_their_definitions(backend, strength):
    compared = 0
    for ranks, voters in elections(120):
        ballots, counts = tt.Ballots.from_ranks(ranks, counts=voters), definition.pairwise(ranks, voters)
        found = {m: tt.rank(ballots, m, strength=strength, backend=backend) for m in SINGLE_WINNER[1:4]}
        if outcomes := list(ranked_pairs(counts, strength)):
            assert found["ranked_pairs"].tiers.tolist() == best_places(outcomes).tolist()
            compared += 1
        measure = definition.STRENGTHS[strength]
        worst = [
            max([(measure(v, a),) for v, a in zip(lost, won, strict=True) if v > a], default=())
            for lost, won in zip(counts.T.tolist(), counts.tolist(), strict=True)
        ]
        assert found["minimax"].tiers.tolist() == [sorted(set(worst)).index(own) for own in worst]
        scores = np.sign(counts - counts.T).sum(axis=1)
        assert found["copeland"].scores == dict(zip(ballots.candidates, scores, strict=True))
    assert compared > 90


def test_ranked_pairs_past_one_word_of_bits():
    counts = np.random.default_rng(0).permutation(150**2).reshape(150, 150)
    [tiers] = ranked_pairs(counts, "winning_votes")
    assert tt.rank(tt.Pairwise(counts), "ranked_pairs").tiers.tolist() == tiers.tolist()


def test_instant_runoff_follows_its_definition():
    for ranks, voters in elections(300, most=6):
        result = tt.rank(tt.Ballots.from_ranks(ranks, counts=voters), "instant_runoff")
        assert set(map(int, result.winners)) == runoff_winners(ranks, voters, list(range(ranks.shape[1])))
        assert all(
            sum(r.votes.values()) + r.exhausted == pytest.approx(voters.sum(), abs=1e-4)
            for r in result.rounds
        )


@pytest.mark.parametrize("unranked", ["last", "ignored"])
def test_bradley_terry_has_the_greatest_likelihood(backend, unranked):
    rng = np.random.default_rng(1)
    ranks = (rng.normal(size=(60, 7)) + np.arange(7) / 3).round()
    ranks[rng.random(ranks.shape) < 0.3] = np.nan
    silent, voters = rng.random(ranks.shape) < 0.1, rng.integers(1, 5, 60)
    places = np.where(silent, np.nan, np.nan_to_num(ranks, nan=99) if unranked == "last" else ranks)
    wins = sum(n * ((r[:, None] < r) + (r[:, None] == r) / 2) for n, r in zip(voters, places, strict=True))
    logs = minimize(lambda x: (wins * np.logaddexp(0, x - x[:, None])).sum(), np.zeros(7), tol=1e-10).x
    ballots = tt.Ballots.from_ranks(ranks, counts=voters, no_opinion=silent)
    scores = tt.rank(ballots, "bradley_terry", unranked=unranked, backend=backend).scores
    expected = 1000 + 400 * (logs - logs.mean()) / np.log(10)
    assert [scores[name] for name in ballots.candidates] == pytest.approx(expected, abs=0.01)


def test_bradley_terry_fits_many_candidates_alike_whether_they_all_met_or_form_a_ladder():
    logs = np.random.default_rng(0).normal(size=100)
    wins = (1e9 / (1 + np.exp(logs - logs[:, None]))).round()
    for met in (True, np.abs(np.arange(100) - np.arange(100)[:, None]) == 1):
        scores = tt.rank(tt.Pairwise(wins * met), "bradley_terry").scores
        expected = 1000 + 400 * (logs - logs.mean()) / np.log(10)
        assert [scores[str(n)] for n in range(100)] == pytest.approx(expected, abs=1e-3)


def test_bradley_terry_keeps_the_unbeaten_finite_and_names_groups_that_never_met():
    chain = tt.rank(tt.Pairwise([[0, 9, 0], [0, 0, 2**60], [0, 0, 0]], "ABC"), "bradley_terry")
    assert chain.ranking == [["A"], ["B"], ["C"]] and np.isfinite(list(chain.scores.values())).all()
    assert "never lost" in chain.warnings[0]
    apart = tt.rank(read("winner,loser\nA,B\nB,A\nC,D\nD,C\nD,E\nE,D\n"), "bradley_terry")
    assert "2 groups that never met" in apart.warnings[0] and '"A", "B"' in apart.warnings[0]


@pytest.mark.parametrize("rules", [{}, {"tie_break": "random_ballot", "seed": 3}], ids=["plain", "drawn"])
def test_a_position_in_the_file_decides_nothing(rules):
    rng = np.random.default_rng(0)
    for ranks, voters in elections(40, most=12):
        names, order = np.array(list("ABCDEFGHIJKL")[: ranks.shape[1]]), rng.permutation(ranks.shape[1])
        ballots = tt.Ballots.from_ranks(ranks, names, voters)
        shuffled = tt.Ballots.from_ranks(ranks[::-1, order], names[order], voters[::-1])
        results = {method: tt.rank(ballots, method, **rules) for method in SINGLE_WINNER}
        for method, one in results.items():
            other = tt.rank(shuffled, method, **rules)
            assert list(map(set, one.ranking)) == list(map(set, other.ranking)), method
            assert not rules or len(one.ranking) == len(names), method
            for each in one.other_methods:
                assert each.winners == results[each.method].winners, (method, each.method)


@pytest.mark.parametrize(
    ("method", "text", "cause"),
    [
        ("ranked_pairs", "A>B>C\nB>C>A\nC>A>B", "equally strong wins"),
        ("instant_runoff", "3: A\n2: B>C\n2: C>B", "tie for last place"),
    ],
)
def test_a_tie_along_the_way_is_said_and_a_draw_settles_it(method, text, cause):
    result = tt.rank(read(text), method)
    assert len(result.winners) > 1 and any(cause in w and "random_ballot" in w for w in result.warnings)
    drawn = Counter(
        tuple(tt.rank(read(text), method, tie_break="random_ballot", seed=s).winners) for s in range(40)
    )
    assert set(drawn) == {(name,) for name in result.winners}


def test_too_many_ties_to_follow_are_said():
    ballots = tt.Ballots.from_ranks([np.roll(np.arange(30), shift) for shift in range(30)])
    for method in ("ranked_pairs", "instant_runoff"):
        result = tt.rank(ballots, method)
        assert len(result.winners) == 30 and "too many ways" in result.warnings[0]


def test_each_method_says_why(tmp_path):
    results = {method: tt.rank(read(TENNESSEE), method) for method in SINGLE_WINNER}
    runoff = results["instant_runoff"]
    assert [each.eliminated for each in runoff.rounds] == [["Chattanooga"], ["Nashville"], ["Memphis"]]
    assert runoff.rounds[-1].votes == {"Knoxville": 58, "Memphis": 42}
    assert "In round 2, Nashville went out with 26" in runoff.why("Nashville", "Knoxville").sentence
    assert [(d.loser, d.votes) for d in results["minimax"].worst_defeats][::2] == [
        ("Memphis", 58),
        ("Knoxville", 83),
    ]
    cycle = tt.rank(read("5: A>B>C\n4: B>C>A\n3: C>A>B"), "ranked_pairs")
    assert [(p.winner, p.fate) for p in cycle.locked_pairs] == [
        ("B", "locked"),
        ("A", "locked"),
        ("C", "skipped"),
    ]
    assert "A → B → C" in cycle.why("C", "A").sentence
    for method, words in {
        "schulze": "Instant runoff would put Knoxville first.",
        "ranked_pairs": "The locked pairs",
        "minimax": "The worst defeats",
        "copeland": "Nashville wins 3 and loses 0",
        "instant_runoff": "The rounds",
        "bradley_terry": "is expected to win",
    }.items():
        results[method].save(tmp_path / "report.html")
        assert words in (tmp_path / "report.html").read_text()
    assert [(o.method, o.winners) for o in results["schulze"].other_methods if o.differs] == [
        ("instant_runoff", ["Knoxville"])
    ]


@pytest.mark.parametrize("case", cases("elections"))
def test_real_elections_elect_from_the_smith_set(case):
    if case.refused or case.entry.get("candidates", 0) > 100:
        return
    ballots = tt.read_ballots(case.path, **case.reading_options)
    result = tt.schulze(ballots)
    for method in ("ranked_pairs", "copeland"):
        assert set(tt.rank(ballots, method).winners) <= set(result.smith_set)


def test_sparse_ratings_are_warned_of_at_any_size():
    rng = np.random.default_rng(0)
    quality, seen = rng.normal(size=600), rng.random((800, 600)) < rng.uniform(0.02, 0.2, 600)
    ballots = tt.Ballots.from_ranks(np.where(seen, -(quality + rng.normal(size=seen.shape)).round(), np.nan))
    result = tt.schulze(ballots)
    [warning] = result.warnings
    assert "unranked=ignored with method=bradley_terry" in warning
    advised = tt.rank(ballots, "bradley_terry", unranked="ignored")
    assert np.corrcoef(advised.tiers, quality)[0, 1] < -0.9 < np.corrcoef(result.tiers, quality)[0, 1]
    assert tt.schulze(ballots, unranked="last").warnings == []


def test_a_thin_battle_log_points_to_bradley_terry():
    rows = "A,B\nB,C\nA,C\nC,B\n"
    assert "method=bradley_terry" in tt.schulze(read("winner,loser\n" + rows * 3)).warnings[0]
    assert tt.schulze(read("winner,loser\n" + rows * 30)).warnings == []
