"""The strongest path between two candidates, link by link, and the sets from which paths lead."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.tally import Tally
from tallytree.elections.report import Link, Path
from tallytree.kernels.schulze.strengths import strength_digits

if TYPE_CHECKING:
    from tallytree.kernels.sparse.links import LinkList

# A path's strength, and the positions along it.
Route = tuple[int, list[int]]


def strongest_path(tally: Tally, start: str, end: str) -> Path | None:
    ends = tally.candidates.index(start), tally.candidates.index(end)
    _, route = routes_between(tally, np.arange(tally.size), [ends])[ends]
    return path_along(route, route, tally.counts_among(route), tally) if route else None


def routes_between(
    tally: Tally, group: NDArray[np.intp], pairs: list[tuple[int, int]]
) -> dict[tuple[int, int], Route]:
    """Each way between each pair, through `group` alone."""

    def found_by(search: Callable[[int, int], Route]) -> dict[tuple[int, int], Route]:
        routes = {}
        for ends in {*pairs, *((b, a) for a, b in pairs)}:
            strength, route = search(*np.searchsorted(group, ends).tolist())
            routes[ends] = strength, group[route].tolist()
        return routes

    if (among := tally.among(group)).is_sparse:
        from tallytree.kernels.sparse.reach import Routes

        return found_by(Routes(_link_list(among), among.size).strongest_path)
    from tallytree.kernels.schulze.reach import strongest_path

    return among.on_links(lambda links: found_by(partial(strongest_path, links)))


def top_sets(tally: Tally) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The Smith set and the Schwartz set."""
    from tallytree.kernels.schulze import reach as dense
    from tallytree.kernels.sparse import reach as sparse

    # Which links there are does not depend on their strength, and these are the cheapest to make.
    tally = tally.under("winning_votes")
    return (
        sparse.top_sets(_link_list(tally), tally.size) if tally.is_sparse else tally.on_links(dense.top_sets)
    )


def _link_list(tally: Tally) -> "LinkList":
    from tallytree.kernels.sparse.links import links_of

    return links_of(tally.on_pairs(lambda pairs: pairs.to_host())[0], tally.strength)


def path_along(route: list[int], involved: list[int], counts: NDArray[Any], tally: Tally) -> Path | None:
    if not route:
        return None
    at = {position: index for index, position in enumerate(involved)}
    names = tally.candidates
    sides = [(counts[at[i], at[j]], counts[at[j], at[i]]) for i, j in pairwise(route)]
    links = [
        Link(winner=names[i], loser=names[j], votes=tally.votes(won), against=tally.votes(lost))
        for (i, j), (won, lost) in zip(pairwise(route), sides, strict=True)
    ]
    votes, against = np.array(sides, np.uint64).T
    weakest = np.lexsort(strength_digits(votes, against, tally.strength)[::-1])[0]
    return Path(links=links, weakest=links[weakest])
