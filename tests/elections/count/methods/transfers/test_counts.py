"""Scottish and Meek STV beside their definitions, and what must hold for every count."""

import io
import random
from decimal import Decimal

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.count.methods.transfers import ties
from tests.elections.count.methods.transfers import definition

METHODS = pytest.mark.parametrize("method", ["scottish_stv", "meek_stv"])


def elections(many, most_count):
    """With small counts most have ties."""
    rng = random.Random(most_count)
    for _ in range(many):
        names = list("ABCDEF"[: rng.randint(2, 6)])
        lengths = [rng.randint(1, len(names)) for _ in range(rng.randint(2, 12))]
        election = [(rng.randint(1, most_count), rng.sample(names, length)) for length in lengths]
        yield [*election, (rng.randint(1, 3), [])], names, rng.randint(1, len(names))


def count(election, names, seats, method, **rules):
    ranks = [[order.index(name) if name in order else np.nan for name in names] for _, order in election]
    return tt.rank(
        tt.Ballots.from_ranks(ranks, names, [own for own, _ in election]), method, seats=seats, **rules
    )


def lines(text, method, **rules):
    return tt.rank(tt.read_ballots(io.BytesIO(text.replace(",", "\n").encode())), method, **rules)


def exact(votes):
    return Decimal(str(votes))


@pytest.mark.parametrize("most_count", [2, 1000, 10**9])
def test_the_scottish_count_follows_the_order_through_every_lot(most_count):
    doubts = 0
    for election, names, seats in elections(60, most_count):
        result, ways = (
            count(election, names, seats, "scottish_stv"),
            list(definition.scottish(election, names, seats)),
        )
        assert set(result.elected) == set.intersection(*(elected for elected, _ in ways))
        assert set(result.winners) == set.union(*(elected for elected, _ in ways))
        drawn = count(election, names, seats, "scottish_stv", tie_break="random_ballot", seed=doubts)
        courses = [
            [{name: float(own) for name, own in votes.items()} for votes in stages] for _, stages in ways
        ]
        shown, whole = (
            [dict.fromkeys(names, 0) | each.votes for each in own.rounds] for own in (result, drawn)
        )
        assert shown in [course[: len(shown)] for course in courses]
        assert set(drawn.elected) == ways[courses.index(whole)][0] or courses.count(whole) > 1
        doubts += bool(result.undecided)
    assert doubts > 3 or most_count > 2


def test_meeks_count_seats_those_whom_the_definition_seats():
    compared = 0
    for election, names, seats in elections(100, 1000):
        result = count(election, names, seats, "meek_stv")
        for each in result.rounds:
            keeps = {name: each.keep_factors.get(name, name in each.votes) for name in names}
            votes = dict.fromkeys(names, 0) | each.votes
            assert votes == pytest.approx(definition.meek_votes(election, keeps), abs=1e-5)
        if elected := definition.meek(election, names, seats):
            assert (set(result.elected), result.undecided) == (elected, [])
            compared += 1
    assert compared > 70


@METHODS
@pytest.mark.parametrize("most_count", [2, 1000])
def test_no_vote_is_made_or_lost_and_no_order_matters(method, most_count):
    rng = random.Random(0)
    for election, names, seats in elections(30, most_count):
        (first, order), *rest = election
        split = rng.sample([(1, order), (first - 1, order), *rest], len(election) + 1)
        for rules in ({}, {"tie_break": "random_ballot", "seed": 1}):
            result = count(election, names, seats, method, **rules)
            other = count(split, rng.sample(names, len(names)), seats, method, **rules)
            assert (other.rounds, other.elected, other.undecided) == (
                result.rounds,
                result.elected,
                result.undecided,
            )
            for before, each in zip([result.rounds[0], *result.rounds], result.rounds, strict=False):
                assert sum(map(exact, each.votes.values())) + exact(each.exhausted) == result.num_voters
                assert sum(map(exact, each.transfers.values())) == exact(before.exhausted) - exact(
                    each.exhausted
                )
                assert each.exhausted >= each.lost_to_rounding >= 0
        assert len(result.elected) == seats


@METHODS
def test_a_withdrawn_candidate_never_stood(method):
    blt = b'4 2\n-2\n5 2 1 3 0\n4 1 4 0\n3 3 0\n2 4 3 0\n1 2 0\n0\n"A"\n"B"\n"C"\n"D"\n"Title"\n'
    result = tt.rank(tt.read_ballots(io.BytesIO(blt)), method)
    without = count(
        [(5, ["A", "C"]), (4, ["A", "D"]), (3, ["C"]), (2, ["D", "C"]), (1, [])], [*"ACD"], 2, method
    )
    assert (result.rounds, result.elected, result.options.exclude) == (without.rounds, ["A", "C"], ["B"])
    assert tt.rank(tt.read_ballots(io.BytesIO(blt)), method, seats=1).elected == ["A"]


@METHODS
def test_a_lot_that_decides_a_seat_is_named_and_left_open(method):
    text = "5: A,2: B > C,2: C > B,3: D"
    result = lines(text, method, seats=2)
    assert (result.elected, result.undecided, result.rounds[-1].tied) == (["A"], ["B", "C"], ["B", "C"])
    assert 'a lot between "B", "C"' in " ".join(result.warnings)
    draws = [lines(text, method, seats=2, tie_break="random_ballot", seed=seed) for seed in range(8)]
    assert {(*each.elected, *each.ties_broken[0]) for each in draws} == {(*"ABBC",), (*"ACCB",)}


@METHODS
def test_where_the_ways_are_too_many_nobody_is_seated_on_a_guess(method, monkeypatch):
    monkeypatch.setattr(ties, "_MOST_PASSES", 0)
    given_up = 0
    for election, names, seats in elections(40, 1):
        result = count(election, names, seats, method)
        drawn = count(election, names, seats, method, tie_break="random_ballot", seed=given_up)
        assert set(result.elected) <= set(drawn.elected) <= set(result.winners)
        given_up += "too many to follow" in " ".join(result.warnings)
    assert given_up


@METHODS
def test_an_earlier_round_settles_a_tie(method):
    result = lines("6: A,4: B > C,3: C > B,1: D > C", method, seats=1)
    assert (result.elected, result.rounds[1].eliminated, result.rounds[1].settled_tie.round) == (
        ["B"],
        ["C"],
        1,
    )


@METHODS
def test_shares_are_counted_as_whole_counts_are(method):
    for election, names, seats in elections(10, 1000):
        whole = count(election, names, seats, method)
        shares = count([(own / 100, order) for own, order in election], names, seats, method)
        assert (shares.elected, shares.undecided) == (whole.elected, whole.undecided)
        assert shares.rounds[-1].quota == pytest.approx(whole.rounds[-1].quota / 100, rel=1e-14)
    assert lines("0.1: A,0.2: A,0.3: B", method, seats=1).undecided == ["A", "B"]


@METHODS
def test_a_ballot_ends_at_equal_ranks(method):
    result = lines("3: A,2: B > A = C,4: C,5: A = B", method, seats=1)
    assert [each.exhausted for each in result.rounds[:2]] == [5, 7]
    assert "7 votes ended where two candidates share one, 5 of them at the first" in " ".join(result.warnings)


def test_what_cannot_be_counted_is_refused():
    with pytest.raises(tt.InputError, match="three kinds") as refusal:
        lines("A > B", "stv", seats=1)
    assert list(refusal.value.choices) == ["scottish_stv", "meek_stv", "schulze_stv"]
    with pytest.raises(tt.InputError, match="by lot"):
        lines("A > B", "meek_stv", seats=1, tie_break="borda")
    with pytest.raises(tt.InputError, match="needs seats"):
        lines("A > B", "meek_stv")
    with pytest.raises(tt.InputError, match="no ballot has one first preference"):
        lines("A = B", "scottish_stv", seats=1)
    with pytest.raises(tt.InputError, match="up to 500 candidates"):
        tt.rank(tt.Ballots.from_ranks([range(501)]), "meek_stv", seats=2)
