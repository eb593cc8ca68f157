"""Ties, refusals, limits and real sizes."""

import numpy as np
import pytest

from tallytree import Ballots, read_ballots
from tallytree.elections import api
from tallytree.elections.count.methods.committees.cost import MOST_CANDIDATES, MOST_SEATS, MOST_SECONDS
from tallytree.elections.count.methods.proportional import elect as proportional_ranking
from tallytree.elections.count.methods.schulze_stv import elect as stv
from tallytree.elections.options import ElectionOptions
from tallytree.errors import InputError, LimitError
from tallytree.progress import listening
from tests.paths import TESTS

METHODS = pytest.mark.parametrize("method", [proportional_ranking, stv])
NAN = np.nan


def shuffled(voters, size):
    return Ballots.from_ranks(
        np.random.default_rng(0).permuted(np.tile(np.arange(size), (voters, 1)), axis=1)
    )


@METHODS
def test_a_large_minority_gets_a_seat(method):
    ballots = Ballots.from_ranks([[1, 2, 3, 4, 5], [3, 4, 5, 1, 2]], counts=[60, 40])
    assert sorted(method(ballots, 3, "last").elected) == [0, 1, 3]


@METHODS
def test_rooms_that_no_ballot_tells_apart_stay_undecided(method):
    ballots = read_ballots(TESTS / "cases/elections/rooms.txt")
    committee = method(ballots, 2, "last")
    assert [ballots.candidates[c] for c in committee.elected] == ["Den"]
    assert [ballots.candidates[c] for c in committee.undecided] == ["Attic", "Barn", "Cellar"]


@METHODS
def test_one_voter_in_a_quintillion_decides(method):
    ballots = Ballots.from_ranks([[1, 2, 3], [1, 3, 2]], counts=[10**18, 10**18 + 1])
    assert method(ballots, 2, "last").elected == [0, 2]


def test_a_tie_for_first_place_does_not_hold_up_later_places():
    committee = proportional_ranking(Ballots.from_ranks([[1, 2, 3, 4], [2, 1, 3, 4]]), 3, "last")
    assert (committee.tiers, committee.undecided) == ([[0, 1], [2]], [])


def test_a_tie_too_wide_to_follow_is_left_undecided_with_a_warning():
    committee = proportional_ranking(Ballots.from_ranks([[1] + [NAN] * 24]), 7, "last")
    assert (committee.elected, committee.undecided, committee.winning_sets) == ([0], [*range(1, 25)], [])
    assert "too many to follow" in committee.warnings[-1]


@METHODS
def test_blank_ballots_alone_elect_nobody_unless_all_have_seats(method):
    ballots = Ballots.from_ranks([[NAN] * 3])
    assert method(ballots, 2, "last").undecided == [0, 1, 2]
    assert method(ballots, 3, "last").elected == [0, 1, 2]
    assert method(Ballots.from_ranks([[1]]), 1, "last").elected == [0]


@METHODS
def test_no_opinion_is_refused(method):
    ballots = Ballots.from_ranks([[1, 2, NAN], [1, 2, 3]], counts=[2, 3], no_opinion=[[0, 0, 1], [0, 0, 0]])
    with pytest.raises(InputError, match=r'"No opinion" gives none \(2 of 5 voters'):
        method(ballots, 2, "last")


@METHODS
def test_ignoring_the_unranked_is_refused_where_it_needs_a_guess(method):
    with pytest.raises(InputError, match="1 of 2 voters leave someone out") as caught:
        method(Ballots.from_ranks([[1, 2, NAN], [3, 2, 1]]), 2, "ignored")
    assert (caught.value.option, caught.value.choices) == ("unranked", ("last",))
    with_blanks = Ballots.from_ranks([[1, NAN, NAN], [NAN] * 3, [3, 2, 1]], counts=[9, 9, 1])
    assert sorted(method(with_blanks, 2, "ignored").elected) == [1, 2]


@METHODS
@pytest.mark.parametrize("seats", [0, -1, 4])
def test_seats_must_fit_the_candidates(method, seats):
    with pytest.raises(InputError, match="seats must be from 1 to 3"):
        method(shuffled(2, 3), seats, "last")


@pytest.mark.parametrize(
    ("method", "size", "seats", "message"),
    [
        (stv, 23, 7, "try method=proportional"),
        (stv, 400, 12, "seconds; ask for fewer seats"),
        (proportional_ranking, 200, 12, "seconds; ask for fewer seats"),
        (proportional_ranking, 30, MOST_SEATS + 1, f"up to {MOST_SEATS} seats"),
        (stv, MOST_CANDIDATES + 1, 1, f"up to {MOST_CANDIDATES} candidates"),
    ],
)
def test_past_a_limit_no_work_starts(method, size, seats, message):
    heard = []
    with listening(lambda *report: heard.append(report)), pytest.raises(LimitError, match=message):
        method(shuffled(50, size), seats, "last")
    assert heard == []


def test_the_estimate_grows_with_the_seats_and_with_equal_ranks():
    def estimated_seconds(method, ballots, seats):
        return api.estimated_seconds(ballots, ElectionOptions(method=method, seats=seats))

    strict = shuffled(300, 12)
    rated = Ballots.from_ranks(np.random.default_rng(0).integers(3, size=(300, 12)))
    for method in ("proportional", "schulze_stv"):
        assert 0 < estimated_seconds(method, strict, 2) < estimated_seconds(method, strict, 5)
        assert estimated_seconds(method, strict, 5) < estimated_seconds(method, rated, 5) < MOST_SECONDS
    assert estimated_seconds("schulze_stv", shuffled(5, 100), 10) == 0


@METHODS
def test_progress_rises(method):
    heard = []
    with listening(lambda _, fraction: heard.append(fraction)):
        method(shuffled(20, 8), 3, "last")
    assert heard == sorted(heard) and heard[0] == 0 and 0.5 < heard[-1] <= 1


@pytest.mark.parametrize(
    ("method", "file", "seats", "expected"),
    [
        (proportional_ranking, "blt_nixos_2024_opavote.blt", 7, [1, 4, 6, 9, 18, 20, 21]),
        (stv, "blt_glasgow_2007_baillieston.blt", 4, [0, 1, 3, 6]),
        (stv, "blt_clackmannanshire_2022_ward3.blt", 4, [0, 3, 4, 5]),
    ],
)
def test_real_elections(corpus, method, file, seats, expected):
    """The committees follow, by winning votes, from the strengths that Schulze's own program finds."""
    assert method(read_ballots(corpus / "elections" / file), seats, "last").winning_sets == [expected]
