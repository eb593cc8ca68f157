"""The one place where GDAL opens a user's file.

A file can tell GDAL to open others, on the disk or at an address, and GDAL chooses its driver by what it
finds. So it gets only a copy, under a name of ours in a folder that holds nothing else, and only after the
format's own module has checked the first bytes. Those hold a zero, which ends the search of the drivers that
look for text, such as VRT's.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from tallytree.errors import InputError
from tallytree.graphs.formats.maps.layer import Layer, check_room, from_wkb, layer_of
from tallytree.io.scratch import scratch_folder

# The drivers that are allowed, by the suffix of the copy.
DRIVERS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".fgb": "FlatGeobuf"}
_KINDS = {".gpkg": "GeoPackage", ".shp": "Shapefile", ".fgb": "FlatGeobuf file"}


def damaged(suffix: str) -> InputError:
    return InputError(f"the {_KINDS[suffix]} is damaged or cut short; save the layer again")


def not_one(suffix: str) -> InputError:
    return InputError(f"this is no {_KINDS[suffix]}", option="format", remedy="leave format unset")


@contextmanager
def private_copy(suffix: str) -> Iterator[Path]:
    """Where to put the copy."""
    with scratch_folder() as folder:
        yield folder / f"map{suffix}"


def read_layer(copy: Path, name: str | None = None, encoding: str | None = None) -> Layer:
    """GDAL's own messages name the copy, so none is passed on."""
    try:
        with warnings.catch_warnings(action="ignore"):
            about = pyogrio.read_info(copy, name, encoding)
            if about["driver"] != DRIVERS[copy.suffix]:
                raise not_one(copy.suffix)
            table, column = _table(copy, name, encoding, with_key=bool(about["fid_column"]))
            if about["features"] > len(table) and copy.suffix == ".fgb":  # the others may count deleted ones
                raise damaged(copy.suffix)
            properties = table.drop_columns(column)
            try:
                return layer_of(properties, from_wkb(table[column]), len(table), about["crs"])
            except NotImplementedError:  # this slower way turns curves into short straight steps
                straight = pa.chunked_array([pyogrio.raw.read(copy, name, columns=[])[2]], pa.large_binary())
                return layer_of(properties, from_wkb(straight), len(table), about["crs"])
    except InputError:
        raise
    except (DataSourceError, DataLayerError, OSError, ValueError, LookupError, NotImplementedError):
        raise damaged(copy.suffix) from None


def _table(copy: Path, name: str | None, encoding: str | None, with_key: bool) -> tuple[pa.Table, str]:
    """The features, and the name of their shapes' column."""
    opened = pyogrio.open_arrow(copy, name, encoding, return_fids=with_key, use_pyarrow=True)
    with opened as (about, reader):
        batches, size = [], 0
        for batch in reader:
            check_room(size := size + batch.nbytes)
            batches.append(batch)
        table = pa.Table.from_batches(batches, reader.schema)
    if about["geometry_type"] is None:
        raise InputError("no feature has a geometry")
    try:
        table.validate(full=True)
    except pa.ArrowInvalid:
        remedy = "set encoding to the one that it was saved in" * (copy.suffix == ".shp")
        cause = "the layer's text is not in the encoding that it declares"
        raise InputError(cause, option="encoding" if remedy else None, remedy=remedy) from None
    return table, about["geometry_name"] or "wkb_geometry"
