"""The names at the ends of edges, numbered from 0."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.graphs.formats.table.cells import check_lengths
from tallytree.io.reading import Findings
from tallytree.io.tables.numbers import plain_ids
from tallytree.io.tables.table import characters_of, offsets_of, strings_of
from tallytree.kernels.runs import joined
from tallytree.kernels.text.name_table import NameTable, mark_present
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_limit

# A run of edges: the plain integers at their two sides, or their names, source and target in turn.
Ends: TypeAlias = tuple[NDArray[Any], NDArray[Any]] | pa.StringArray

# Integer ids are numbered through a table while it has no more than this many entries for each end.
_SPARSEST_IDS = 4
# Arrow numbers fewer edges' names in less time than a kernel takes to load.
_NAME_TABLE_EDGES = 100_000
_IDS_PER_STEP = 1 << 18  # indexing widens its indices


class Vertices:
    """Takes the two ends of edges, a run at a time. Text names are numbered as they first appear."""

    def __init__(self) -> None:
        self._runs: list[Ends] = []  # not numbered yet
        self._numbered: list[Ends] = []
        self._table: NameTable | None = None
        self._has_text, self.num_edges = False, 0

    def add(self, run: Ends) -> None:
        self.num_edges += len(run[0]) if isinstance(run, tuple) else len(run) // 2
        check_limit("max_edges", self.num_edges, "edges")
        self._runs.append(run)
        self._has_text |= not isinstance(run, tuple)
        if self._has_text and self.num_edges >= _NAME_TABLE_EDGES:
            table = self._table = self._table or NameTable()
            for names in _as_text(self._runs):
                offsets = offsets_of(names).view(np.uint32)
                numbers = table.numbers(offsets[:-1], offsets[1:], characters_of(names))
                check_limit("max_vertices", table.count, "vertices")
                self._numbered.append((numbers[::2], numbers[1::2]))

    def numbered(self, findings: Findings) -> tuple[NDArray[np.int32], range | pa.Array]:
        """The vertices of all the sources and then of all the targets, and the name of each vertex."""
        if self._table:
            names, self._table = strings_of(*self._table.names()), None
            return composed(joined(_by_side(self._numbered), np.int32), names, findings)
        if self._has_text:
            ends, names = encoded([run.cast(pa.large_string()) for run in _as_text(self._runs)])
            return composed(ends.reshape(-1, 2).T.ravel(), names, findings)
        runs = _by_side(self._runs)
        largest = max(int(run.max()) for run in runs)
        if largest < min(_SPARSEST_IDS * 2 * self.num_edges, 2**31):
            return _dense(joined(runs, np.int32), largest)
        return encoded([pa.array(run, pa.int64()) for run in runs])


def warm_up() -> None:
    Vertices().add(pa.repeat("mill", 2 * _NAME_TABLE_EDGES))
    _dense(np.zeros(_IDS_PER_STEP, np.int32), 0)


def ends_of(sources: pa.StringArray, targets: pa.StringArray) -> Ends:
    """These cells as `Vertices` takes them, in memory of their own."""
    if (ids := plain_ids(sources)) is not None and (others := plain_ids(targets)) is not None:
        return ids, others
    names = pa.concat_arrays([sources, targets])
    return names.take(_in_turn(*np.arange(len(names), dtype=np.int32).reshape(2, -1)))


def _in_turn(sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack((sources, targets)).ravel()


def _as_text(runs: list[Ends]) -> Iterator[pa.StringArray]:
    """The runs, which are used up."""
    runs.reverse()
    while runs:
        run = runs.pop()
        yield pa.array(_in_turn(*run)).cast(pa.string()) if isinstance(run, tuple) else run


def _by_side(runs: list[Ends]) -> list[NDArray[Any]]:
    sides = [run[side] for side in (0, 1) for run in runs]
    runs.clear()
    return sides


def composed(
    ends: NDArray[np.int32], names: pa.Array, findings: Findings
) -> tuple[NDArray[np.int32], pa.Array]:
    """The same, with each name in one Unicode form."""
    check_lengths(names)
    accented = pc.invert(pc.string_is_ascii(names))
    written = names.filter(accented).to_pylist()
    normal = [unicodedata.normalize("NFC", name) for name in written]
    if normal == written:
        return ends, names
    merged, distinct = encoded([pc.replace_with_mask(names, accented, pa.array(normal, names.type))])
    findings.repairs["names merged with another Unicode form"] = len(names) - len(distinct)
    return merged[ends], distinct


def _dense(ids: NDArray[np.int32], largest: int) -> tuple[NDArray[np.int32], range | pa.Array]:
    steps = np.array_split(ids, len(ids) // _IDS_PER_STEP + 1)
    present = np.zeros(largest + 1, np.bool_)

    def on_all_cores(work: Callable[[NDArray[np.int32]], object]) -> None:
        in_parallel(lambda start, stop: list(map(work, steps[start:stop])), len(steps), _IDS_PER_STEP)

    on_all_cores(
        lambda step: (
            mark_present(step.view(np.uint32), present) if len(steps) > 1 else present.put(step, True)
        )
    )
    names = np.flatnonzero(present)
    if len(names) == largest + 1 - names[0]:
        on_all_cores(lambda step: np.subtract(step, int(names[0]), out=step))
        return ids, range(int(names[0]), largest + 1)
    vertices = np.cumsum(present, dtype=np.int32) - np.int32(1)
    on_all_cores(lambda step: np.copyto(step, vertices.take(step)))
    return ids, pa.array(names)


def encoded(runs: list[pa.Array]) -> tuple[NDArray[np.int32], pa.Array]:
    chunks = pa.chunked_array(runs).dictionary_encode().chunks
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary
