"""A vertex is found by its name as a user types it."""

import pytest

from tallytree import Graph, InputError, spanning_tree

COMPOSED, DECOMPOSED = "Z\u00fcrich", "Zu\u0308rich"


def forest_of(names):
    return spanning_tree(Graph([0], [1], num_vertices=2, names=names)).forest


@pytest.mark.parametrize(
    ("names", "typed"),
    [
        (["mill", "barn"], "barn "),
        (["mill", "barn"], "\t\u00a0barn"),
        (["mill", COMPOSED], DECOMPOSED),
        (["mill", COMPOSED], f" {DECOMPOSED} "),
        (["mill", DECOMPOSED], COMPOSED),
        (None, " 1 "),
    ],
)
def test_spaces_and_the_form_of_an_accent_do_not_matter(names, typed):
    assert forest_of(names).vertex(typed, "source") == 1


@pytest.mark.parametrize("names", [["barn", "barn "], [COMPOSED, DECOMPOSED]])
def test_an_exact_match_wins(names):
    assert [forest_of(names).vertex(name, "source") for name in names] == [0, 1]


@pytest.mark.parametrize(
    ("names", "typed", "cause"),
    [
        (["mill", COMPOSED], "Zurich", "no vertex"),
        (["barn", "barn"], "barn ", "2 vertices are named"),
        (None, " 01", "no vertex"),
    ],
)
def test_any_other_difference_is_refused(names, typed, cause):
    with pytest.raises(InputError, match=cause):
        forest_of(names).vertex(typed, "source")
