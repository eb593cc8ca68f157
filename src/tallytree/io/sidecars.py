"""The files that lie beside a map's own, and belong to it."""

from pathlib import Path

SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


def shapefile_parts(path: Path) -> dict[str, Path]:
    """By suffix. A file that is not named as a Shapefile has none, and so has no upload."""
    if path.suffix.lower() != ".shp":
        return {}
    beside = ((part, path.with_suffix(own)) for part in SHAPEFILE_PARTS for own in (part.upper(), part))
    return {part: file for part, file in beside if file.is_file()}


def unsaved_edits(path: Path) -> Path | None:
    """SQLite's log, which holds a GeoPackage's latest edits for as long as a program has it open."""
    log = path.with_name(f"{path.name}-wal")
    return log if path.suffix.lower() == ".gpkg" and log.is_file() and log.stat().st_size else None
