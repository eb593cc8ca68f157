"""The whole ranking as columns, for an election whose report lists only the top of it."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.elections.candidates import Numbered
from tallytree.elections.count.outcome import Outcome
from tallytree.elections.count.tiers import places_of, were_split
from tallytree.elections.report import ElectionReport, status_of
from tallytree.stored_format import FORMAT_VERSION, NotWhole, check_format

_SEATS = (None, "elected", "undecided")
# The rows also have `tie`, which those share whom a tie-break put in order, and is -1 for all others.
SHOWN = ("place", "candidate", "status", "score")


def rows_of(candidates: Sequence[str], outcome: Outcome) -> pa.Table:
    """Best first. Such an election fills its seats from the top, and drops nobody."""
    order, (first, last) = np.argsort(outcome.tiers, kind="stable"), places_of(outcome.tiers)
    ties = np.full(len(order), -1)
    if outcome.undrawn is not None:
        ties = np.where(were_split(outcome.undrawn, outcome.tiers), outcome.undrawn, -1)[order]
    elected, undecided = len(outcome.elected or ()), len(outcome.undecided or ())
    seats = np.repeat(np.array([1, 2, 0], np.int8), [elected, undecided, len(order) - elected - undecided])
    statuses = [status_of(*kind) for kind in product(_SEATS, (None, outcome.tie_break), (False, True))]
    kinds = (4 * seats + 2 * (ties >= 0) + (first < last)[order]).astype(np.int8)
    if isinstance(candidates, Numbered):
        names = pa.array(candidates.numbers[order]).cast(pa.large_string())
    else:
        names = pa.array(candidates, pa.large_string()).take(order)
    columns = {
        "place": first[order].astype(np.int32),
        "candidate": names,
        "status": pa.DictionaryArray.from_arrays(kinds, statuses),
        "tie": ties.astype(np.int32),
    }
    return pa.table(columns if outcome.scores is None else columns | {"score": outcome.scores[order]})


def shown(rows: pa.Table) -> pa.Table:
    return rows.select([name for name in SHOWN if name in rows.column_names])


def report_about(names: Sequence[str], report: ElectionReport, rows: pa.Table) -> ElectionReport:
    """The report with these candidates in its lists, in place of the top ones."""
    own = rows.filter(pc.is_in(rows["candidate"], pa.array(names, pa.large_string()))).to_pylist()

    def grouped(column: str) -> list[list[str]]:
        keys = dict.fromkeys(row[column] for row in own if row[column] >= 0)
        return [[row["candidate"] for row in own if row[column] == key] for key in keys]

    scores = report.scores and {row["candidate"]: row["score"] for row in own}
    return report.model_copy(
        update={"ranking": grouped("place"), "ties_broken": grouped("tie"), "scores": scores}
    )


def write_rows(rows: pa.Table, file: IO[bytes]) -> None:
    with pa.ipc.new_file(file, rows.schema.with_metadata({"version": str(FORMAT_VERSION)})) as writer:
        writer.write_table(rows)


def read_rows(path: Path) -> pa.Table:
    """The file is mapped, so that a page costs only its own rows."""
    try:
        rows = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (pa.ArrowInvalid, OSError):
        raise NotWhole("ranking") from None
    check_format(int(rows.schema.metadata[b"version"]))
    return rows
