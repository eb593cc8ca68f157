"""The ballots of many contests in one set of arrays, so that no step needs Python for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.options import Unranked
from tallytree.elections.origin import NO_ORIGIN, Origin
from tallytree.io.reading import Reading
from tallytree.kernels.schulze.marks import Marks

if TYPE_CHECKING:
    from tallytree.kernels.contests.batch import Batch

# Up to this many, each contest's result names the others, and a small table is read once for each.
FEW_CONTESTS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Contests:
    """Contest c has the candidates from `first_candidates[c]` on, and the ballots from `first_ballots[c]` on.

    A mark's choice is a position among its own contest's candidates.
    """

    questions: Sequence[str]
    names: pa.LargeStringArray
    candidates: NDArray[Any] | None  # positions in `names`; None where those are the candidates themselves
    first_candidates: NDArray[np.int64]
    first_ballots: NDArray[np.int64]
    marks: Marks
    unranked: Unranked | None = None
    reading: Reading | None = None
    warnings: tuple[str, ...] = ()  # about the whole file
    origin: Origin = NO_ORIGIN
    decimals: int = 0  # of the counts

    def __len__(self) -> int:
        return len(self.questions)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.first_candidates)

    @property
    def batch(self) -> "Batch":
        from tallytree.kernels.contests.batch import Batch

        return Batch(self.marks, self.first_candidates, self.first_ballots)

    def names_at(self, candidates: NDArray[Any]) -> pa.LargeStringArray:
        return self.names.take(candidates if self.candidates is None else self.candidates[candidates])

    def ballots(self, contest: int) -> Ballots:
        """One contest as an election. Its arrays are copies, since a stored meeting's cannot be written."""
        first, last = self.first_ballots[contest : contest + 2]
        offsets, choices, places, counts = self.marks
        own = slice(offsets[first], offsets[last])
        marks = Marks(
            offsets[first : last + 1] - own.start,
            choices[own].copy(),
            places[own].copy(),
            counts[first:last].copy(),
        )
        names = self.names_at(np.arange(*self.first_candidates[contest : contest + 2]))
        question, reading = self.questions[contest], self.reading
        if reading:  # the examples may be another contest's ballots
            plan = {**reading.plan, "question": question}
            reading = reading.model_copy(update={"plan": plan, "examples": [], "repairs": []})
        others = tuple(self.questions) if len(self) <= FEW_CONTESTS else ()
        origin = self.origin._replace(question=question, questions=others)
        return Ballots(
            tuple(names.to_pylist()),
            marks,
            self.unranked,
            reading=reading,
            origin=origin,
            decimals=self.decimals,
        )
