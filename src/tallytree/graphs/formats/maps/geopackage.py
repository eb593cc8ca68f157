"""GeoPackage, which is an SQLite database.

A view, a trigger, a virtual table or a computed column is a program. It may call GDAL's functions, open
other files or never end. So the copy that GDAL reads keeps only its plain tables.
"""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.maps.gdal import damaged, not_one, private_copy, read_layer
from tallytree.graphs.formats.maps.layer import Layer, Layers
from tallytree.graphs.formats.maps.system import check_self_contained
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.foreign import SQLITE
from tallytree.io.sidecars import unsaved_edits
from tallytree.io.source import Source

_KEEP_TABLES = """
    PRAGMA trusted_schema = OFF; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    PRAGMA writable_schema = ON;
    DELETE FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE %';
"""
_COMPUTED = "SELECT m.name FROM sqlite_master m, pragma_table_xinfo(m.name) c WHERE c.hidden = 2"
_DROP = "DELETE FROM sqlite_master WHERE tbl_name = ?"
_LAYERS = """
    SELECT table_name, lower(table_name) IN (SELECT lower(name) FROM sqlite_master)
    FROM gpkg_contents WHERE data_type = 'features' AND typeof(table_name) = 'text' ORDER BY rowid
"""


@contextmanager
def open_geopackage(source: Source, options: GraphOptions) -> Iterator[Layers]:
    if not re.match(SQLITE, source.data):
        raise not_one(".gpkg")
    if _is_cut_short(source.data):
        raise damaged(".gpkg")
    with private_copy(".gpkg") as copy:
        copy.write_bytes(source.data)
        if source.path and (log := unsaved_edits(source.path)):
            shutil.copyfile(log, f"{copy}-wal")
        try:
            layers = _plain_layers(copy)
        except (sqlite3.Error, UnicodeError):
            raise damaged(".gpkg") from None
        if not layers:
            raise InputError("the GeoPackage has no layer of points or lines")
        yield {
            name: partial(read_layer, copy, name) if plain else partial(_refuse, name)
            for name, plain in layers
        }


def _is_cut_short(data: memoryview) -> bool:
    """SQLite would take the missing end for zeros. Its count of pages holds where two stamps agree."""
    size, count = int.from_bytes(data[16:18]), int.from_bytes(data[28:32]) * (data[24:28] == data[92:96])
    size = 1 << 16 if size == 1 else size
    return not size or len(data) % size > 0 or len(data) < size * count


def _plain_layers(copy: Path) -> list[tuple[str, bool]]:
    """Each layer, and whether it is left. SQLite reads the schema when it connects, so each step does."""
    with closing(sqlite3.connect(copy)) as database:
        database.executescript(_KEEP_TABLES)
    with closing(sqlite3.connect(copy)) as database, database:
        computed = database.execute(_COMPUTED).fetchall()
        database.execute("PRAGMA writable_schema = ON")
        database.executemany(_DROP, computed)
    with closing(sqlite3.connect(copy)) as database:
        for system in database.execute("SELECT * FROM gpkg_spatial_ref_sys"):
            check_self_contained(
                " ".join(c.decode("latin-1") if isinstance(c, bytes) else str(c) for c in system)
            )
        return database.execute(_LAYERS).fetchall()


def _refuse(name: str) -> Layer:
    cause = (
        f"the layer {quoted(name)} is a view, or is computed in another way, and only stored ones are read"
    )
    raise InputError(f"{cause}; export it as a layer of its own")
