"""Collects ballots one by one, for the formats that are parsed in memory."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.counts import MOST_VOTERS
from tallytree.errors import InputError, LimitError, quoted
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

Place = TypeVar("Place", bound=Hashable)

_MOST_DIGITS = len(str(MOST_VOTERS))


def whole_number(text: str, what: str, line: int | None = None) -> int:
    """A count, or a candidate's number, as a file writes it. `3.0` is 3, but `3.000` may be 3,000."""
    if text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS:
        return int(text)
    digits, _, fraction = text.strip().partition(".")
    if not (digits.isascii() and digits.isdigit()) or fraction.strip("0") or fraction == "000":
        raise InputError(
            f"{what} is {quoted(text.strip())}, and must be a whole number in plain digits", line
        )
    if len(digits) > _MOST_DIGITS:
        raise LimitError(f"{what} is above {MOST_VOTERS:,}", line)
    return int(digits)


class _Tiers(dict[Place, int]):
    """Each distinct place's number. `tier_of` is asked once for the candidates in it."""

    def __init__(self, tier_of: Callable[[Place], Iterable[int]]) -> None:
        self._tier_of = tier_of
        self.members, self.offsets = array("i"), array("q", [0])

    def __missing__(self, place: Place) -> int:
        self.members.extend(self._tier_of(place))
        self.offsets.append(len(self.members))
        self[place] = len(self)
        return self[place]


class BallotBuilder(Generic[Place]):
    """A ballot is a list of places as the file writes them, such as `Ash = Birch`, best first.

    `tier_of` gives the positions of a place's candidates. Places recur, so a ballot costs a few look-ups.
    """

    def __init__(self, findings: Findings, tier_of: Callable[[Place], Iterable[int]]) -> None:
        self._findings = findings
        self._tiers = _Tiers(tier_of)
        self._places, self._ends = array("i"), array("q", [0])
        self._counts, self._lines, self._aside = array("q"), array("q"), array("q")

    def add(self, places: Iterable[Place], count: int, line: int, no_opinion: Place | None = None) -> None:
        if count > MOST_VOTERS:
            raise LimitError(f"the count is above {MOST_VOTERS:,}", line)
        try:
            if no_opinion:
                self._aside.append(len(self._counts))
                self._places.append(self._tiers[no_opinion])
            self._places.extend(map(self._tiers.__getitem__, places))
        except InputError as refusal:
            refusal.line = line
            raise
        self._ends.append(len(self._places))
        self._counts.append(count)
        self._lines.append(line)

    def uses(self) -> dict[Place, int]:
        """How often each place was added."""
        return dict(zip(self._tiers, np.bincount(self._places).tolist(), strict=False))

    def marks(self, names: Sequence[str], keep_best: bool = False) -> Marks:
        """A candidate twice on a ballot is refused or, with `keep_best`, keeps the better place."""
        places, starts = np.asarray(self._places), np.asarray(self._tiers.offsets)
        sizes = np.diff(starts).astype(np.int32)[places]
        before = np.concatenate(([0], np.cumsum(sizes)))
        members = np.repeat(starts[places] - before[:-1], sizes)
        members += np.arange(len(members))
        choices, offsets = np.asarray(self._tiers.members)[members], before[np.asarray(self._ends)]
        del before, members
        tiers = np.repeat(np.arange(len(places), dtype=np.int32), sizes)
        if len(repeats := repeated_marks(offsets, choices)):
            if not keep_best:
                line = self._lines[int(np.searchsorted(offsets, repeats[0], "right")) - 1]
                raise InputError(f"{quoted(names[choices[repeats[0]]])} appears twice on this ballot", line)
            report_repeats(len(repeats), self._findings)
            offsets -= np.searchsorted(repeats, offsets)
            choices, tiers = np.delete(choices, repeats), np.delete(tiers, repeats)
        first = np.zeros(len(self._counts), np.int32)
        first[np.asarray(self._aside)] = NO_OPINION
        counts = np.array(self._counts, np.int64)
        if blank := sum(counts[np.diff(offsets) == 0].tolist()):
            self._findings.repairs["ballots with no marks counted as voters"] = blank
        return Marks(offsets, choices, places_of(offsets, tiers, first), counts)


def repeated_marks(offsets: NDArray[np.int64], choices: NDArray[np.int32]) -> NDArray[np.intp]:
    """The positions, ascending, of the marks whose candidate is earlier on the same ballot."""
    keys = np.repeat(np.arange(len(offsets) - 1) << 32, np.diff(offsets))
    keys += choices
    ordered = np.sort(keys)
    if not (twice := ordered[1:] == ordered[:-1]).any():
        return np.zeros(0, np.intp)
    return np.sort(np.argsort(keys, kind="stable")[1:][twice])


def report_repeats(count: int, findings: Findings) -> None:
    findings.repairs["repeated marks dropped"] = count
    findings.warnings.append(f"{count:,} marks repeated a candidate on a ballot; the best place counted")


def places_of(offsets: NDArray[np.int64], tiers: NDArray[Any], first: NDArray[np.int32]) -> NDArray[np.int32]:
    """Places for marks that lie best first. Ballot b counts from `first[b]`, and equal `tiers` tie."""
    steps = np.zeros(len(tiers) + 1, np.int32)
    np.cumsum(tiers[1:] != tiers[:-1], out=steps[1:-1])
    return steps[:-1] - np.repeat(steps[offsets[:-1]] - first, np.diff(offsets))
