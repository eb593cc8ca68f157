"""The strongest path between two candidates, link by link."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.tally import Tally
from tallytree.elections.report import Link, Path
from tallytree.kernels.schulze.strengths import Links, strength_digits

# A path's strength, and the positions along it.
Route = tuple[int, list[int]]


def strongest_path(tally: Tally, start: str, end: str) -> Path | None:
    ends = tally.candidates.index(start), tally.candidates.index(end)
    _, route = tally.on_links(partial(routes_between, group=np.arange(tally.size), pairs=[ends]))[ends]
    return path_along(route, route, tally.counts_among(route), tally) if route else None


def routes_between(
    links: Links, group: NDArray[np.intp], pairs: list[tuple[int, int]]
) -> dict[tuple[int, int], Route]:
    from tallytree.kernels.schulze.reach import strongest_path

    routes = {}
    for ends in {*pairs, *((b, a) for a, b in pairs)}:
        strength, route = strongest_path(links, *np.searchsorted(group, ends).tolist())
        routes[ends] = strength, group[route].tolist()
    return routes


def path_along(route: list[int], involved: list[int], counts: NDArray[Any], tally: Tally) -> Path | None:
    if not route:
        return None
    at = {position: index for index, position in enumerate(involved)}
    names = tally.candidates
    links = [
        Link(winner=names[i], loser=names[j], votes=counts[at[i], at[j]], against=counts[at[j], at[i]])
        for i, j in pairwise(route)
    ]
    votes, against = np.array([(link.votes, link.against) for link in links], np.uint64).T
    weakest = np.lexsort(strength_digits(votes, against, tally.strength)[::-1])[0]
    return Path(links=links, weakest=links[weakest])
