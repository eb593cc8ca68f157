"""Which of two labelled columns is the latitude."""

import re

from tallytree.errors import InputError, listed
from tallytree.io.tables.table_body import words_of

LATITUDE = "lat|latitud(e|ine)?|breite(ngrad)?"
LONGITUDE = "lon|lng|long|longitud(e|ine)?|länge(ngrad)?"


def longitude_first(labels: list[str]) -> bool:
    """One label that says what it holds is enough. Without any, x is the longitude, or else the second is."""
    latitudes, longitudes = (
        [bool(re.search(rf"\b({axis})\b", words_of(label))) for label in labels]
        for axis in (LATITUDE, LONGITUDE)
    )
    first, second = (north - east for north, east in zip(latitudes, longitudes, strict=True))
    if first == second != 0:
        raise InputError(f"haversine takes one latitude and one longitude, and these are {listed(labels)}")
    return first < second or [label.lower() for label in labels] == ["x", "y"]
