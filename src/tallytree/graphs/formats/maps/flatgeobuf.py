"""FlatGeobuf: a mark, the header's length, the header, and the features."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tallytree.graphs.formats.maps.gdal import damaged, not_one, private_copy, read_layer
from tallytree.graphs.formats.maps.layer import Layers, check_room
from tallytree.graphs.formats.maps.system import check_self_contained
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.foreign import FLATGEOBUF
from tallytree.io.source import Source
from tallytree.limits import MIB

_LONGEST_HEADER = 10 * MIB  # as in GDAL; so the last byte of its length is zero
_HEADER = 12


@contextmanager
def open_flatgeobuf(source: Source, options: GraphOptions) -> Iterator[Layers]:
    if not re.match(FLATGEOBUF, source.data):
        raise not_one(".fgb")
    length = int.from_bytes(source.data[_HEADER - 4 : _HEADER], "little")
    if length > min(_LONGEST_HEADER, len(source.data) - _HEADER):
        raise damaged(".fgb")
    check_room(len(source.data))
    check_self_contained(str(source.data[_HEADER : _HEADER + length], "latin-1"))
    with private_copy(".fgb") as copy:
        copy.write_bytes(source.data)
        yield {"": lambda: read_layer(copy)}
