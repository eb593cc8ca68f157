"""A map's coordinate system, and how lengths are measured in it.

PROJ is asked what a system is. It computes only in systems from its own database, since one that a file
describes may name grids and other files, which PROJ would open or fetch. One that plainly does is refused.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.points import EARTH_RADIUS_KM

if TYPE_CHECKING:
    from pyproj import CRS

Positions = NDArray[np.float64]  # the last axis is x, y and perhaps z

_UNITS = {1: "m", 1000: "km", 0.3048: "ft", 0.3048006096: "US ft"}  # by their length in metres
_LONGEST_UNIT = 40
_LONGEST_DESCRIPTION = 100_000
_WEB_MERCATOR_RADIUS = 6378137
# How PROJ strings, WKT and PROJJSON name a file. PROJ opens it when it parses or writes the system.
_NAMES_A_FILE = re.compile(r'(?i)(init|file|model|grids)[\s;]*+=|PROJ4_GRIDS|PARAMETERFILE|"value": "')
# These name none that is opened. GDAL used to write the last for the usual heights.
_NAMES_NO_FILE = re.compile(
    r'\+init=(?i:epsg):\d++(?!\S)|\+nadgrids=@null(?![^\s"])'
    r'|VERT_DATUM\["[^"]*+",2005,(AUTHORITY\["EPSG","\d++"\],)?EXTENSION\["PROJ4_GRIDS","[\w.,]++"\]'
)
_ESCAPED_SPACE = re.compile(r"\\[fnrt]|\\u000b")


@dataclass(frozen=True)
class System:
    crs: str | None = None  # an authority's code, or else WKT
    name: str = ""
    unit: str | None = None  # of lengths
    turn: float = 0  # on the globe, the x of one turn around it
    mercator: bool = False

    @property
    def on_globe(self) -> bool:
        return bool(self.turn)

    @property
    def in_degrees(self) -> bool:
        return self.turn == 360

    @property
    def registered(self) -> bool:
        return self.crs is not None and "[" not in self.crs

    def measurable(self, positions: Positions) -> Positions:
        """x and y in the plane, or longitude and latitude in degrees."""
        flat = positions[:, :2]
        if self.mercator:
            from pyproj import Proj

            flat = np.column_stack(
                Proj(proj="merc", R=_WEB_MERCATOR_RADIUS)(flat[:, 0], flat[:, 1], inverse=True)
            )
        elif self.on_globe and not self.in_degrees:
            flat = flat * (360 / self.turn)
        if self.on_globe and not may_be_degrees(flat):
            cause = "some coordinates are not a longitude and then a latitude; save the layer in WGS 84"
            remedy = "if they lie in a plane, set metric to euclidean"
            raise InputError(f"{cause}, or with its crs", None, "metric", ["euclidean"], remedy)
        return flat

    def distances(self, one: Positions, other: Positions) -> NDArray[np.float64]:
        """Between `measurable` positions."""
        east, north = np.moveaxis(other - one, -1, 0)
        if not self.on_globe:
            return np.asarray(np.hypot(east, north))
        across = np.cos(np.radians(one[..., 1])) * np.cos(np.radians(other[..., 1]))
        half = np.sin(np.radians(north) / 2) ** 2 + across * np.sin(np.radians(east) / 2) ** 2
        return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(half.clip(0, 1))))

    def stretch(self, positions: Positions) -> float:
        """The share by which a projection changes lengths, at the worst of some of these positions."""
        if self.on_globe or not self.registered or not (crs := _parsed(str(self.crs))).is_projected:
            return 0
        from pyproj import Proj
        from pyproj.exceptions import ProjError

        try:
            with _offline():
                projection, some = Proj(crs), positions[:: len(positions) // 100 + 1, :2]
                factors = projection.get_factors(*projection(some[:, 0], some[:, 1], inverse=True))
        except ProjError:
            return 0
        changes = np.abs(np.array([factors.tissot_semimajor, factors.tissot_semiminor]) - 1)
        return float(changes[np.isfinite(changes)].max(initial=0))

    def from_system(self, other: "System", positions: Positions) -> Positions:
        """Another layer's positions, in this system."""
        if other.crs == self.crs or not len(positions):
            return positions
        if self.registered and other.registered:
            from pyproj import Transformer
            from pyproj.exceptions import ProjError

            try:
                with _offline():
                    change = Transformer.from_crs(other.crs, self.crs, always_xy=True)
                    moved = change.transform(positions[:, 0], positions[:, 1], errcheck=True)
                return np.column_stack([*moved, positions[:, 2:]])
            except ProjError:
                pass
        raise InputError("the layers are in different coordinate systems; save them in the same one")


WGS_84 = System("EPSG:4326", "WGS 84", "km", 360)


def system_of(described: object) -> System:
    """From a code, WKT or PROJJSON. With None, the system is not known."""
    if described is None:
        return System()
    if described in (WGS_84.crs, "OGC:CRS84", "urn:ogc:def:crs:OGC:1.3:CRS84"):
        return WGS_84
    return _identified(described if isinstance(described, str) else json.dumps(described))


@lru_cache(16)
def _identified(description: str) -> System:
    """PROJ takes half a second to find that a system has no code."""
    crs = _parsed(description)
    if crs.name.lower().startswith("undefined"):  # a GeoPackage's word for none
        return System()
    if crs.is_compound and _NAMES_A_FILE.search(crs.to_wkt()):  # the heights' grid stays behind
        crs = crs.sub_crs_list[0]
    code = crs.to_authority(min_confidence=100)
    text = ":".join(code) if code else crs.to_wkt()
    while crs.is_compound or crs.is_bound:
        crs = crs.sub_crs_list[0] if crs.is_compound else crs.source_crs or crs
    if not (crs.is_geographic or crs.is_projected or crs.is_engineering):
        raise InputError(f"the system {quoted(crs.name)} is not one for maps; save the layer in WGS 84")
    size, unit = crs.axis_info[0].unit_conversion_factor, crs.axis_info[0].unit_name
    if crs.is_geographic and size > 0:
        turn = round(math.tau / size, 6)
        return WGS_84 if text == "OGC:CRS84" else System(text, crs.name, "km", turn)
    if size == 1 and _is_web_mercator(crs):
        return System(text, crs.name, "km", math.tau * _WEB_MERCATOR_RADIUS, mercator=True)
    return System(text, crs.name, _UNITS.get(round(size, 10), unit[:_LONGEST_UNIT]))


def may_be_degrees(positions: Positions) -> bool:
    return bool((np.abs(positions[:, :2]) <= (360, 90)).all())


def check_self_contained(description: str) -> None:
    if _NAMES_A_FILE.search(_ESCAPED_SPACE.sub(" ", _NAMES_NO_FILE.sub(" ", description))):
        raise InputError(
            "the coordinate system refers to another file; save the layer in one with an EPSG code"
        )


def _parsed(text: str) -> "CRS":
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        check_self_contained(json.dumps(json.loads(text)) if text.lstrip().startswith("{") else text)
        # PROJ takes a bare word for a part of some system's name.
        if re.search(r"[:\[=]", text) and len(text) < _LONGEST_DESCRIPTION:
            return CRS(re.sub(r"(?i)^\+init=", "", text))
    except (CRSError, UnicodeError, RecursionError, json.JSONDecodeError):
        pass
    raise InputError(
        f"the coordinate system {quoted(text)} is not known; save the layer in one with an EPSG code"
    )


def _is_web_mercator(crs: Any) -> bool:
    """Under any of its names and codes."""
    if not (operation := crs.coordinate_operation) or any(p.value not in (0, 1) for p in operation.params):
        return False
    on_a_sphere = operation.method_name.startswith("Mercator") and crs.ellipsoid.inverse_flattening == 0
    named = re.search("Pseudo.Mercator|Auxiliary.Sphere", operation.method_name)
    return bool(named or on_a_sphere) and crs.ellipsoid.semi_major_metre == _WEB_MERCATOR_RADIUS


@contextmanager
def _offline() -> Iterator[None]:
    """PROJ fetches grids where `PROJ_NETWORK` allows it. A map must not make it."""
    from pyproj import network

    before = network.is_network_enabled()  # type: ignore[attr-defined]
    network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        network.set_network_enabled(before)  # type: ignore[attr-defined]
