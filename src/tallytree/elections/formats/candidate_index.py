"""The candidates of a file that is read name by name."""

from collections.abc import Sequence

from tallytree.elections.ballots import Ballots
from tallytree.elections.candidates import checked_candidates
from tallytree.elections.spelling import declared_positions, merge_spellings, tidy
from tallytree.errors import InputError
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import Marks
from tallytree.limits import check_limit


class CandidateIndex:
    """Without `declared`, the candidates are the names on the ballots, in the order of first mention."""

    def __init__(self, findings: Findings, declared: Sequence[str] | None = None) -> None:
        self._findings = findings
        self.names = [] if declared is None else list(checked_candidates(map(tidy, declared), len(declared)))
        self._declared = None if declared is None else declared_positions(self.names, findings)
        self._positions: dict[str, int] = {}

    def position(self, written: str) -> int:
        if written not in self._positions:
            name = tidy(written)
            if not name:
                raise InputError("a name on this ballot is empty")
            check_limit("max_name_length", len(name), "characters in a name")
            if self._declared:
                self._positions[name] = self._declared(name)
            elif name not in self._positions:
                check_limit("max_candidates", len(self.names) + 1, "candidates")
                self._positions[name] = len(self.names)
                self.names.append(name)
            self._positions[written] = self._positions[name]
        return self._positions[written]

    def ballots(self, marks: Marks, decimals: int = 0) -> Ballots:
        """The election, with the spellings of each name merged."""
        if self._declared:
            return Ballots(tuple(self.names), marks, decimals=decimals)
        names, positions = merge_spellings(self.names, marks.offsets, marks.choices, self._findings)
        if len(names) < len(self.names):
            marks = marks._replace(choices=positions[marks.choices])
        return Ballots(names, marks, decimals=decimals)
