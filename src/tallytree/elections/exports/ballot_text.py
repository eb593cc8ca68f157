"""Many ballots as lines of text, made a column at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.elections.formats.builder import EITHER_MARK
from tallytree.elections.merged_ballots import runs_of
from tallytree.io.tables.table import characters_of, offsets_of
from tallytree.kernels.schulze.marks import Marks
from tallytree.progress import advance


class Spelling:
    """How a format writes a ballot's order: what stands between places, and between and around the tied."""

    def __init__(
        self, names: Sequence[str], between: str, tied: str, around: Sequence[str] = ("", "")
    ) -> None:
        opening, closing = around
        forms = [("", between), (opening, tied), ("", closing + between), ("", tied), ("", ""), ("", closing)]
        self._size = len(names)
        self._texts = pa.concat_arrays([joined(before, pa.array(names), after) for before, after in forms])

    def of(
        self, offsets: NDArray[np.int64], choices: NDArray[np.int32], places: NDArray[np.int32]
    ) -> pa.Array:
        """One text for each ballot, whose marks lie best first."""
        tied, starts_a_ballot = np.zeros((2, len(choices) + 1), np.bool_)
        starts_a_ballot[offsets] = True
        tied[1:-1] = (places[1:] == places[:-1]) & ~starts_a_ballot[1:-1]
        forms = np.where(starts_a_ballot[1:], 4 + tied[:-1], 2 * tied[:-1] + tied[1:])
        marks = self._texts.take(forms * self._size + choices)
        ends = pa.py_buffer(offsets_of(marks)[offsets])
        return pa.StringArray.from_buffers(len(offsets) - 1, ends, pa.py_buffer(characters_of(marks)))


def joined(*parts: str | pa.Array | NDArray[np.int64]) -> pa.Array:
    """Row by row."""
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def count_texts(counts: NDArray[np.int64], decimals: int) -> pa.Array | NDArray[np.int64]:
    """With the fewest decimals, but never so that the point could be taken to separate thousands."""
    if not decimals:
        return counts
    digits = pc.utf8_lpad(pa.array(counts % 10**decimals).cast(pa.string()), decimals, "0")
    texts = pc.utf8_rtrim(pc.utf8_rtrim(joined(counts // 10**decimals, ".", digits), "0"), ".")
    return pc.if_else(pc.match_substring_regex(texts, f"^{EITHER_MARK}$"), joined(texts, "0"), texts)


def written(marks: Marks, lines_of: Callable[[Marks], pa.Array]) -> Iterator[bytes]:
    """The text of all ballots, in pieces that all cores make."""
    done = 0
    for lines in in_order(lines_of, runs_of(marks)):
        advance((done := done + len(lines)) / len(marks.counts))
        yield characters_of(lines)[: offsets_of(lines)[-1]].tobytes()
