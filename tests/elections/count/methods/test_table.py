"""A method is its own module and a row of traits: all else follows from those."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections import api
from tallytree.elections.count import methods
from tallytree.elections.count.standings import Committee, Ranking
from tallytree.elections.method_table import METHODS, Method
from tallytree.elections.options import ElectionOptions
from tallytree.kernels.backend import Ran

# Ash has the most first choices, and Birch wins every head-to-head.
BALLOTS = tt.Ballots.from_ranks([[1, 2, 3], [3, 1, 2], [3, 2, 1]], ["Ash", "Birch", "Cedar"], [4, 3, 2])


def by_first_choices(tally, draw):
    firsts = np.zeros(tally.size, np.int64)
    for ballot in tally.election:
        firsts[ballot.tiers[0]] += ballot.voters
    tiers = np.unique(-firsts, return_inverse=True)[1]
    return Ranking(tiers, Ran("cpu", "it is short", False), ("only first choices count",))


def added(monkeypatch, row, **functions):
    module = SimpleNamespace(
        reason=lambda *_: "It has more first choices.", estimated_seconds=lambda tally, seats: 7, **functions
    )
    monkeypatch.setitem(METHODS, row.name, row)
    monkeypatch.setitem(sys.modules, f"{methods.__name__}.{row.name}", module)
    return lambda **rules: ElectionOptions(**rules).model_copy(update={"method": row.name})


@pytest.fixture
def plurality(monkeypatch):
    return added(
        monkeypatch, Method("plurality", "First past the post", needs_ballots=True), rank=by_first_choices
    )


def test_another_committee_method_is_not_explained_as_schulzes(monkeypatch, tmp_path):
    row = Method("single_vote", "Single vote", elects_committee=True, needs_ballots=True)
    options = added(monkeypatch, row, elect=lambda ballots, seats, unranked: Committee([[0], [1]], []))
    result = api.count_election(BALLOTS, options(seats=2), {})
    assert (result.elected, result.alternatives, result.seat_contests) == (["Ash", "Birch"], [], None)
    assert result.why("Ash", "Cedar").sentence.startswith("Ash is above Cedar. It has more first choices.")
    result.save(tmp_path / "report.html")
    assert "between committees" not in (tmp_path / "report.html").read_text()


def test_another_single_winner_method_is_no_committee(plurality, tmp_path):
    result = api.count_election(BALLOTS, plurality(seats=2), {})
    assert (result.winners, result.elected, result.condorcet_winner) == (["Ash"], ["Ash", "Birch"], "Birch")
    assert (result.alternatives, result.warnings) == ([], ["only first choices count"])
    assert result.why("Ash", "Birch").sentence.startswith("Ash is above Birch. It has more first choices.")
    assert api.estimated_seconds(BALLOTS, plurality()) >= 7
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "First past the post" in page and "filled from the top of the ranking" in page
    assert not any(words in page for words in ("Strength of a win", "who take no seat", 'id="defeats"'))


def test_its_ties_are_shown_or_drawn(plurality):
    level = tt.Ballots.from_ranks([[1, 2], [2, 1]])
    places = api.count_election(level, plurality(), {}).report().places()
    assert [status for _, _, status in places] == ["tied", "tied"]
    drawn = api.count_election(level, plurality(tie_break="random_ballot", seed=1), {})
    assert len(drawn.winners) == 1 and "only first choices count" in drawn.warnings


def test_it_is_refused_a_matrix_if_it_needs_ballots(plurality):
    with pytest.raises(tt.InputError, match="needs ballots"):
        api.count_election(tt.Pairwise([[0, 1], [0, 0]]), plurality(), {})


@pytest.mark.parametrize("name", METHODS)
def test_each_row_has_its_module(name):
    assert tt.schulze(BALLOTS, method=name, seats=1).elected == ["Birch"]
    assert api.estimated_seconds(BALLOTS, ElectionOptions(method=name, seats=1)) > 0
