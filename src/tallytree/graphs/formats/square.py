"""A square matrix of weights as a graph. Its edges count along the upper triangle, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.graph_options import MATRIX_LAYOUTS, GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.io.tables.numbers import is_number

# Programs that compute both halves may differ in the last digits.
_ROUNDING = 1e-9
_LAYOUTS = "set layout to distances, where 0 is an edge, or adjacency, where it is none"


@dataclass(frozen=True)
class Square:
    values: NDArray[Any]  # 0 where nothing is filled in
    filled: NDArray[np.bool_]
    names: Sequence[str] | range
    lines: Sequence[int] | None = None  # by row

    def is_distances(self) -> bool:
        """Whether it is symmetric or one triangle, with a zero or empty diagonal."""
        return not self.values.diagonal().any() and (self._is_one_sided() or not self._unequal().any())

    def graph(self, options: GraphOptions, findings: Findings) -> BaseGraph:
        options.refuse_any(("source", "target", "weight"), "a matrix has no columns to choose")
        layout = findings.layout = findings.plan["layout"] = options.layout or "distances"
        for row in np.flatnonzero(self.values.diagonal())[: not options.layout]:
            cause = (
                f"the distance from {quoted(self.names[row])} to itself is not 0; to leave it out, {_LAYOUTS}"
            )
            raise self._refusal(cause, row)
        findings.repairs["values on the diagonal left out"] = int(np.count_nonzero(self.values.diagonal()))

        filled, upper = self._without_marks(options), ~np.tri(len(self.values), dtype=np.bool_)
        if (unequal := self._unequal()).any():
            if self._is_one_sided():
                if not options.layout:
                    raise self._refusal(f"one triangle of this matrix is all 0; {_LAYOUTS}")
                filled = filled & (upper if self.values[upper].any() else upper.T)
            elif layout == "adjacency":
                findings.notes.append("The matrix is not symmetric, so each entry was read as an edge.")
                kept = filled & (self.values != 0) & (upper | upper.T)
                return self._edges(kept, self.values[kept])
            else:
                raise self._asymmetry(*divmod(int(unequal.argmax()), len(unequal)))
        rounded = upper & filled & filled.T & (self.values != self.values.T)
        findings.repairs["pairs that differ by rounding"] = int(rounded.sum())
        values, kept = np.where(filled, self.values, self.values.T), upper & (filled | filled.T)
        if layout == "adjacency":
            kept &= values != 0
        elif empty := int(upper.sum() - kept.sum()):
            findings.notes.append(f"{empty:,} of the pairs are empty, which means no edge.")
        weights = values[kept]
        zeros = np.count_nonzero(weights == 0)
        if not options.layout and (2 * zeros > len(weights) or (zeros and np.isin(weights, (0, 1)).all())):
            raise self._refusal(f"a 0 in this matrix may be a distance or no edge; {_LAYOUTS}")
        if zeros and layout == "distances":
            text = f"A 0 is a distance, and {zeros:,} of the pairs have one."
            findings.assume("layout", layout, MATRIX_LAYOUTS, text)
        return self._edges(kept, weights)

    def _without_marks(self, options: GraphOptions) -> NDArray[np.bool_]:
        """The cells that are filled, less those that `missing` names. Programs write -1 for no edge."""
        if marks := [float(mark) for mark in options.missing if is_number(mark) and "," not in mark]:
            return self.filled & ~np.isin(self.values, marks)
        if (
            not options.layout
            and (lowest := self.values.min()) < 0
            and (self.values[self.values < 0] == lowest).all()
        ):
            none = Proposal({"missing": [f"{lowest:g}"], "layout": "distances"}, f"{lowest:g} means no edge.")
            distance = Proposal({"layout": "distances"}, f"{lowest:g} is a distance.")
            raise question(
                in_doubt(f"{lowest:g} in this matrix may be a distance, or no edge", none, distance)
            )
        return self.filled

    def _edges(self, kept: NDArray[np.bool_], weights: NDArray[Any]) -> BaseGraph:
        vertices = np.arange(len(kept), dtype=np.int32)
        sources, targets = (np.broadcast_to(ends, kept.shape)[kept] for ends in (vertices[:, None], vertices))
        return BaseGraph(sources, targets, weights, names=self.names)

    def _unequal(self) -> NDArray[np.bool_]:
        unequal: NDArray[np.bool_] = self.filled & self.filled.T & (self.values != self.values.T)
        if self.values.dtype.kind == "f":
            unequal[unequal] = ~np.isclose(self.values[unequal], self.values.T[unequal], _ROUNDING, 0)
        return unequal

    def _is_one_sided(self) -> bool:
        nonzero = self.values != 0
        return not (np.triu(nonzero, 1).any() and np.tril(nonzero, -1).any())

    def _asymmetry(self, row: int, column: int) -> InputError:
        one, other = quoted(self.names[row]), quoted(self.names[column])
        return self._refusal(
            f"the matrix differs: from {one} to {other} is {self.values[row, column]}, and back is "
            f"{self.values[column, row]}; correct it, or set layout to adjacency, "
            "where each entry but 0 is an edge",
            column,
        )

    def _refusal(self, cause: str, row: int | None = None) -> InputError:
        line = None if row is None or self.lines is None else int(self.lines[row])
        return InputError(cause, line, option="layout", choices=MATRIX_LAYOUTS)
