"""Nobody is elected on a tie: every method's seats, against all ways out of the ties by brute force."""

import io
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.count.methods import instant_runoff, meek_stv, ranked_pairs
from tallytree.elections.count.methods.transfers.ties import by_earlier_stages
from tallytree.elections.method_table import METHODS
from tallytree.kernels.transfers import preferences_of
from tests.elections import definition
from tests.elections.count.methods import test_other_methods as slowly
from tests.elections.count.methods.committees.definition import Election
from tests.elections.count.methods.transfers.definition import scottish

FOUR = b"4: A>B>C>D\n3: B>C>D>A\n2: C>B>A\n2: D>C>A\n"


def elections(count):
    """Strict and whole ballots, and so few that ties are common."""
    random = np.random.default_rng(5)
    for _ in range(count):
        size, rows = random.integers(3, 6), random.integers(2, 7)
        yield np.argsort(random.random((rows, size))), random.integers(1, 4, rows)


def runoffs(ranks, counts, standing):
    """Each order in which the candidates can be left in, best first."""
    if len(standing) == 1:
        return [standing]
    votes = np.bincount(ranks[:, standing].argmin(axis=1), counts, len(standing))
    return [
        [*order, gone]
        for gone in np.compress(votes == votes.min(), standing)
        for order in runoffs(ranks, counts, [each for each in standing if each != gone])
    ]


@cache
def locked_orders(wins):
    """Empty where there are too many to try."""
    return set(map(tuple, slowly.ranked_pairs(np.array(wins), "winning_votes")))


def every_lot(counter, stage):
    """With the count's own arithmetic, on which a tie under Meek's method depends."""
    if not counter.vacancies(stage):
        return [frozenset(stage.elected)]
    moves, _ = by_earlier_stages(stage, counter.due(stage))
    return [way for move in moves for way in every_lot(counter, counter.after(stage, move))]


def from_the_top(rankings, seats):
    """The committees that rankings give, in which less is better and equals may stand in any order."""
    return {
        frozenset(seated)
        for values in rankings
        for seated in combinations(range(len(values)), seats)
        if max(values[at] for at in seated) <= min(v for at, v in enumerate(values) if at not in seated)
    }


def committees(method, ranks, counts, seats):
    wins = definition.pairwise(ranks, counts)
    rankings = {
        "schulze": lambda: [definition.tiers(definition.paths(wins))],
        "ranked_pairs": lambda: locked_orders(tuple(map(tuple, wins))),
        "minimax": lambda: [(wins * (wins > wins.T)).max(axis=0)],
        "copeland": lambda: [np.sign(wins - wins.T).sum(axis=0)],
        "instant_runoff": lambda: map(np.argsort, runoffs(ranks, counts, list(range(len(wins))))),
        # Where all pairs meet equally often, the scores are in the order of the wins.
        "bradley_terry": lambda: [-wins.sum(axis=1)],
        "borda": lambda: [counts @ ranks],
        "rrf": lambda: [[-sum(map(Fraction, counts.tolist(), (61 + own).tolist())) for own in ranks.T]],
    }
    if method in rankings:
        return from_the_top(rankings[method](), seats)
    if method == "scottish_stv":
        papers = list(zip(counts.tolist(), np.argsort(ranks).tolist(), strict=True))
        return {frozenset(elected) for elected, _ in scottish(papers, range(len(wins)), seats)}
    if method == "meek_stv":
        marks = tt.Ballots.from_ranks(ranks, counts=counts).marks
        counter = meek_stv._Meek(preferences_of(marks, len(wins)), len(wins), seats)
        return set(every_lot(counter, counter.after(None, None)))
    election = Election(list(zip(counts.tolist(), ranks.tolist(), strict=True)))
    return set({"proportional": election.proportional, "schulze_stv": election.stv}[method](seats))


def seats_of(result):
    return {int(name) for name in result.elected}, {int(name) for name in result.undecided}


@pytest.mark.parametrize("method", METHODS)
def test_the_elected_are_those_whom_every_way_out_of_the_ties_seats(method):
    ties = 0
    for ranks, counts in elections(60):
        for seats in range(1, ranks.shape[1]):
            if ways := committees(method, ranks, counts, seats):
                elected, undecided = seats_of(
                    tt.rank(tt.Ballots.from_ranks(ranks, counts=counts), method, seats=seats)
                )
                assert elected == frozenset.intersection(*ways), (ranks, counts, seats)
                assert elected | undecided >= frozenset.union(*ways), (ranks, counts, seats)
                # Those who cannot catch up go out of a runoff together, and then count as tied.
                assert elected | undecided == frozenset.union(*ways) or method == "instant_runoff"
                ties += bool(undecided)
    assert ties >= 3


@pytest.mark.parametrize("method", ["instant_runoff", "ranked_pairs"])
def test_where_the_ways_are_too_many_a_doubtful_seat_is_undecided(method, monkeypatch):
    monkeypatch.setattr(instant_runoff, "_MOST_FOLLOWED", 0)
    monkeypatch.setattr(ranked_pairs, "_MOST_FOLLOWED", 0)
    sure = 0
    for ranks, counts in elections(60):
        for seats in range(1, ranks.shape[1]):
            result = tt.rank(tt.Ballots.from_ranks(ranks, counts=counts), method, seats=seats)
            if ways := "too many ways" in str(result.warnings) and committees(method, ranks, counts, seats):
                elected, undecided = seats_of(result)
                assert elected <= frozenset.intersection(*ways), (ranks, counts, seats)
                assert elected | undecided >= frozenset.union(*ways), (ranks, counts, seats)
                sure += len(elected)
                first = tt.rank(tt.Ballots.from_ranks(ranks, counts=counts), method).winners
                assert seats > 1 or set(first) == {*result.elected, *result.undecided}, (ranks, counts)
    assert sure > 10


def test_ties_among_many_write_ins_leave_the_seats_sure():
    write_ins = "".join(f"{n % 2 + 1}: Write-in {n} > Write-in {(n + 1) % 40} > Cedar\n" for n in range(40))
    ballots = tt.read_ballots(io.BytesIO(f"900: Ash\n800: Birch\n790: Cedar\n{write_ins}".encode()))
    result = tt.rank(ballots, "instant_runoff", seats=2)
    assert "too many ways" in result.warnings[0]
    assert (result.elected, result.undecided) == (["Ash", "Cedar"], [])
    assert result.winners == ["Ash"]


def test_the_record_of_a_draw_names_those_who_were_tied():
    ballots = tt.read_ballots(io.BytesIO(FOUR))
    assert (
        tt.rank(ballots, "instant_runoff", seats=3).outcome == "Elected: A and B; undecided between C and D"
    )
    third = set()
    for seed in range(12):
        result = tt.rank(ballots, "instant_runoff", seats=3, tie_break="random_ballot", seed=seed)
        [[kept, out]] = result.ties_broken
        assert {kept, out} == {"C", "D"} and set(result.elected) == {"A", "B", kept}
        assert f'the last seat was tied between "{kept}", "{out}", and the draw decided it' in result.warnings
        third.add(kept)
    assert third == {"C", "D"}


@pytest.mark.parametrize("method", ["instant_runoff", "ranked_pairs"])
def test_a_draw_takes_one_of_the_ways_and_names_all_whose_seat_it_decided(method):
    for seed, (ranks, counts) in enumerate(elections(60)):
        if ways := committees(method, ranks, counts, 2):
            ballots = tt.Ballots.from_ranks(ranks, counts=counts)
            result = tt.rank(ballots, method, seats=2, tie_break="random_ballot", seed=seed)
            assert seats_of(result)[0] in ways
            [said] = [each for each in result.warnings if "last seat" in each] or [""]
            named = {at for at in range(ranks.shape[1]) if f'"{at}"' in said}
            assert named == frozenset.union(*ways) - frozenset.intersection(*ways)


@pytest.mark.parametrize("method", ["instant_runoff", "ranked_pairs"])
def test_borda_takes_one_of_the_ways_or_leaves_it_open(method):
    settled = 0
    for ranks, counts in elections(60):
        if ways := committees(method, ranks, counts, 2):
            ballots = tt.Ballots.from_ranks(ranks, counts=counts)
            elected, undecided = seats_of(tt.rank(ballots, method, seats=2, tie_break="borda"))
            assert any(elected <= way <= elected | undecided for way in ways)
            assert not undecided or len(set(counts @ ranks)) < ranks.shape[1]
            settled += len(ways) > 1 and not undecided
    assert settled >= 3
