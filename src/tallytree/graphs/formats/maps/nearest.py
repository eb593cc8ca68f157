"""For each of some sites, the nearest point of the lines.

GEOS finds the nearest run of a few steps, and the point is then found in that run. On the globe GEOS searches
a Mercator map, which keeps a small circle round but moves its centre towards the pole. So it is asked again
from the centre of the circle through the first answer, and from beyond the date line.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from tallytree.graphs.formats.maps.layer import Numbers, line_shapes, stretches
from tallytree.graphs.formats.maps.lines import Lines, shorter_way
from tallytree.graphs.formats.maps.system import Positions
from tallytree.graphs.points import EARTH_RADIUS_KM

_STEPS_PER_RUN = 16
_GROWTH = 4
_HIGHEST_LATITUDE = 89.999
# A hair's breadth is a pixel where a screen shows the whole map, but at most 50 m, or 50 of a smaller unit.
_PIXELS = 2000
_WIDEST_HAIR = 50


class Nearest(NamedTuple):
    """By site."""

    after: Numbers  # the position at which the step starts
    shares: NDArray[np.float64]  # of that step
    distances: NDArray[np.float64]


class _Runs(NamedTuple):
    """In a plane, with the corners of their boxes."""

    offsets: Numbers
    positions: Positions
    lows: Positions
    highs: Positions

    def nearest(self, probes: Positions) -> Numbers:
        """A shape is costly to make, so only runs within reach of a probe become one. The reach grows."""
        corner, span = self.extent(probes)
        reach = span / math.sqrt(len(self.lows)) or 1.0
        found, left = np.zeros(len(probes), np.int64), np.arange(len(probes))
        while len(left):
            near, tree = self.around(probes[left], corner, span, reach)
            settled, runs = tree.query_nearest(shapely.points(probes[left]), reach, all_matches=False)
            found[left[settled]] = near[runs]
            left, reach = np.delete(left, settled), reach * _GROWTH
        return found

    def extent(self, probes: Positions) -> tuple[Positions, float]:
        """The corner and the side of a square that holds the runs and the probes."""
        corner = np.array([min(self.lows[:, axis].min(), probes[:, axis].min()) for axis in (0, 1)])
        span = max(max(self.highs[:, axis].max(), probes[:, axis].max()) - corner[axis] for axis in (0, 1))
        return corner, span

    def around(
        self, probes: Positions, corner: Positions, span: float, side: float
    ) -> tuple[Numbers, shapely.STRtree]:
        """The runs whose boxes touch a probe's square of a grid, or one next to it, and their shapes."""
        count = int(span / side) + 1

        def squares(at: Positions, shift: int) -> Numbers:
            return np.asarray((((at - corner) / side).astype(np.int64) + shift).clip(0, count).T)

        before = np.zeros((count + 1, count + 1), np.int32)  # the probes' squares to the west and south
        before[tuple(squares(probes, 1))] = 1
        before = before.cumsum(axis=0).cumsum(axis=1)
        (west, south), (east, north) = squares(self.lows, -1), squares(self.highs, 2)
        near = np.flatnonzero(
            before[east, north] - before[west, north] - before[east, south] + before[west, south]
        )
        offsets, numbers = stretches(self.offsets[near], self.offsets[near + 1] - 1)
        return near, shapely.STRtree(line_shapes(offsets, self.positions[numbers]) if len(near) else [])


def _runs_of(lines: Lines) -> tuple[Numbers, Numbers, _Runs]:
    """With the positions at which they start and stop."""
    sizes = np.diff(lines.offsets)
    along = np.arange(len(lines.at)) - np.repeat(lines.offsets[:-1], sizes)
    lasts = np.repeat(lines.offsets[1:] - 1, sizes)
    starts = np.flatnonzero((along % _STEPS_PER_RUN == 0) & (np.arange(len(lasts)) < lasts))
    stops = np.minimum(starts + _STEPS_PER_RUN, lasts[starts])
    offsets, numbers = stretches(starts, stops)
    flat = lines.at[numbers]
    if lines.system.on_globe:
        firsts = np.repeat(shorter_way(lines.at[starts, 0], 360), np.diff(offsets))
        flat = np.column_stack([firsts + shorter_way(flat[:, 0] - firsts, 360), _northing(flat[:, 1])])
    boxes = np.minimum.reduceat(flat, offsets[:-1]), np.maximum.reduceat(flat, offsets[:-1])
    return starts, stops, _Runs(offsets, flat, *boxes)


def close_by(lines: Lines, ends: Numbers) -> tuple[Numbers, Numbers]:
    """Pairs of one of these positions, and a position of a line that passes within a hair's breadth of it."""
    starts, _, runs = _runs_of(lines)
    probes, hair = lines.at[ends], _WIDEST_HAIR / (1000 if lines.system.unit == "km" else 1)
    if lines.system.on_globe:
        probes = np.column_stack([shorter_way(probes[:, 0], 360), _northing(probes[:, 1])])
        hair = math.degrees(hair / EARTH_RADIUS_KM)
    corner, span = runs.extent(probes)
    hair = min(hair, span / _PIXELS)
    near, tree = runs.around(probes, corner, span, max(hair, span / math.sqrt(len(starts))) or 1.0)
    which, found = tree.query(shapely.points(probes), "dwithin", hair)
    return ends[which], starts[near[found]]


def nearest(lines: Lines, sites: Positions) -> Nearest:
    starts, stops, runs = _runs_of(lines)

    def search(x: NDArray[np.float64], y: NDArray[np.float64]) -> Nearest:
        run = runs.nearest(np.column_stack([x, y]))
        steps = np.minimum(starts[run, None] + np.arange(_STEPS_PER_RUN), stops[run, None] - 1)
        return _among(steps, lines, sites)

    if not lines.system.on_globe:
        return search(*sites.T)
    east, north = shorter_way(sites[:, 0], 360), sites[:, 1]
    sides = [east]
    if max(runs.highs[:, 0].max(), east.max()) - min(runs.lows[:, 0].min(), east.min()) > 180:
        sides.append(east - np.copysign(360, east))
    found = _least([search(side, _northing(north)) for side in sides])
    radius = np.degrees(found.distances / EARTH_RADIUS_KM)
    centre = (_northing(north + radius) + _northing(north - radius)) / 2
    return _least([found, *(search(side, centre) for side in sides)])


def _among(steps: Numbers, lines: Lines, sites: Positions) -> Nearest:
    """`steps` has a row for each site."""
    start, site = lines.at[steps], sites[:, None]
    way, back, scale = lines.at[steps + 1] - start, site - start, np.ones_like(site)
    if lines.system.on_globe:
        way[..., 0] = shorter_way(way[..., 0], 360)
        back[..., 0] = shorter_way(back[..., 0] - way[..., 0] / 2, 360) + way[..., 0] / 2
        scale[..., 0] = np.cos(np.radians(site[..., 1])) ** 2
    squares = (way * way * scale).sum(axis=2)
    shares = ((way * back * scale).sum(axis=2) / np.where(squares > 0, squares, 1)).clip(0, 1)
    distances = lines.system.distances(site, start + shares[..., None] * way)
    best = np.arange(len(sites)), distances.argmin(axis=1)
    return Nearest(steps[best], shares[best], distances[best])


def _least(several: list[Nearest]) -> Nearest:
    best = np.argmin([each.distances for each in several], axis=0)
    return Nearest(*(np.choose(best, values) for values in zip(*several, strict=True)))


def _northing(latitudes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Mercator's y, in degrees at the equator."""
    angles = np.radians(latitudes.clip(-_HIGHEST_LATITUDE, _HIGHEST_LATITUDE))
    return np.asarray(np.degrees(np.arcsinh(np.tan(angles))))
