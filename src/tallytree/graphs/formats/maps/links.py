"""The straight links that join sites to the lines.

A site off the lines is joined to their nearest point, or to another such site where that is shorter. So the
links are the spanning tree of those sites and of one more vertex, which stands for all the lines.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.formats.maps.layer import Numbers
from tallytree.graphs.formats.maps.lines import Lines
from tallytree.graphs.formats.maps.nearest import nearest
from tallytree.graphs.formats.maps.system import Positions, System
from tallytree.graphs.points import on_the_sphere
from tallytree.kernels.mst.serial_kruskal import serial_kruskal
from tallytree.kernels.points.dispatch import point_tree
from tallytree.kernels.points.point_set import Norm, PointSet

# A site that was snapped to a line misses it by a rounding. On the globe this is 4 mm.
_ROUNDING = 1e-10
_EQUATOR_KM = 40_000


class Links(NamedTuple):
    """An end is one of the lines' positions by its number, or a site by its number after all of those."""

    lines: Lines  # with a position wherever a site or a link meets them
    sites: Numbers  # by site, the end that it is
    sources: Numbers
    targets: Numbers
    lengths: NDArray[np.float64]
    required: NDArray[np.bool_]


def link(lines: Lines, sites: Positions, connected: NDArray[np.bool_]) -> Links:
    """The sites that are `connected` get required links to each other too."""
    system = lines.system
    after, shares, distances = nearest(lines, sites)
    near = _ROUNDING * (_EQUATOR_KM if system.on_globe else np.abs(lines.at).max())
    shares[shares * lines.steps[after] <= near] = 0
    shares[(1 - shares) * lines.steps[after] <= near] = 1
    apart = distances > near
    off = np.flatnonzero(apart)
    one, other = _tree(sites, off, system)
    between = system.distances(sites[one], sites[other])
    hub = np.full(len(off), len(sites))
    near_ends, far_ends = np.concatenate([[off, hub], [one, other]], axis=1).astype(np.int32)
    chosen = serial_kruskal(
        near_ends, far_ends, np.concatenate([distances[off], between]), len(sites) + 1, False
    )
    pairs = chosen[chosen >= len(off)] - len(off)

    meets = ~apart
    meets[off[chosen[chosen < len(off)]]] = True
    feet = np.zeros(len(sites), np.int64)
    lines, feet[meets] = lines.with_positions(after[meets], shares[meets])
    # Of several sites in one place, the first is that vertex. The others keep theirs, and their names.
    on = np.flatnonzero(~apart)
    on = on[np.unique(lines.places[feet[on]], return_index=True)[1]]
    own = len(lines.at) + np.arange(len(sites))
    own[on], meets[on] = feet[on], False

    built = _tree(sites, np.flatnonzero(connected), system)
    sources = np.concatenate([own[meets], own[one[pairs]], own[built[0]]])
    targets = np.concatenate([feet[meets], own[other[pairs]], own[built[1]]])
    at = np.concatenate([lines.at, sites])
    required = np.arange(len(sources)) >= len(sources) - len(built[0])
    return Links(lines, own, sources, targets, system.distances(at[sources], at[targets]), required)


def _tree(sites: Positions, among: Numbers, system: System) -> tuple[Numbers, Numbers]:
    """The ends of the shortest links between some of the sites."""
    if len(among) < 2:
        return among[:0], among[:0]
    values = on_the_sphere(sites[among, ::-1]) if system.on_globe else sites[among]
    one, other, _ = point_tree(PointSet(values, Norm.EUCLIDEAN), False, 1, "cpu")
    return among[one], among[other]
