"""Collects ballots one by one, or a piece of plain lines at a time."""

import re
from array import array
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.overvotes import has_rules, marks_that_count
from tallytree.elections.voter_counts import EXACT_DIGITS, MOST_VOTERS, too_many_digits, whole_units
from tallytree.errors import InputError, LimitError, quoted, unclear
from tallytree.io.pieces import Piece
from tallytree.io.reading import Findings
from tallytree.io.tables.table import strings_of
from tallytree.kernels.runs import joined, narrowed
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.sums import exact_sum
from tallytree.kernels.text.ballot_lines import BallotLines, find_candidates
from tallytree.limits import check_memory
from tallytree.options import DecimalMark

Place = TypeVar("Place", bound=Hashable)

# With a point, it may be a number of thousands.
EITHER_MARK = r"[1-9][0-9]{0,2}\.[0-9]{3}"

_DECIMAL = re.compile(r"([0-9]*+)\.([0-9]++)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?>,[0-9]{3})++(\.[0-9]++)?")
_SWAPPED = str.maketrans(".,", ",.")
_MOST_DIGITS = len(str(MOST_VOTERS))
_PLACES_PER_RUN = 1 << 18
# In the marks, and in the narrow runs that those are made from.
_BYTES_PER_BALLOT, _BYTES_PER_MARK = 20, 12


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give its line to a refusal from code that does not know it."""
    try:
        yield
    except InputError as refusal:
        refusal.line = line
        raise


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


class WrittenCounts:
    """Reads counts that may have decimals. `1.250` is in doubt until another count shows what a point is."""

    def __init__(self, mark: DecimalMark | None) -> None:
        self._mark, self._has_decimals = mark, False
        self._doubt: InputError | None = None

    def of(self, text: str, line: int) -> int | float:
        if text.isdigit():
            return whole_number(text, "the count", line)
        plain = text.translate(_SWAPPED) if self._mark == "comma" else text
        if self._mark and _GROUPED.fullmatch(plain):
            plain = plain.replace(",", "")
        if not (found := _DECIMAL.fullmatch(plain)):
            if plain.isdigit():
                return whole_number(plain, "the count", line)
            cause = f"the count is {quoted(text)}, and must be a number in plain digits, such as 3 or 0.45"
            if not self._mark and re.fullmatch("[0-9]++,[0-9]++", text):
                raise unclear(cause, "decimal", ["comma", "point"], line)
            raise InputError(cause, line)
        if self._mark or not re.fullmatch(EITHER_MARK, plain):
            self._has_decimals = True
        elif not self._doubt:
            cause = f"the count {quoted(text)} may have a decimal mark or a thousands separator"
            self._doubt = unclear(cause, "decimal", ["point", "comma"], line)
        if not (fraction := found[2].rstrip("0")):
            return whole_number(found[1] or "0", "the count", line)
        if len(found[1].lstrip("0") + fraction) > EXACT_DIGITS:
            raise too_many_digits("this count", line)
        return float(plain)

    def check(self) -> None:
        """After the last."""
        if self._doubt and not self._has_decimals:
            raise self._doubt


def candidate_numbered(text: str, count: int, line: int | None = None) -> int:
    """The position of the candidate whom a file calls by a number from 1 to `count`."""
    if not 1 <= (number := whole_number(text, "a candidate's number", line)) <= count:
        raise InputError(f"there is no candidate {number}; the first line declares 1..{count}", line)
    return number - 1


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
    With `options`, their rules for overvotes and skipped ranks apply. An empty place is a skipped rank.
    """

    def __init__(
        self,
        findings: Findings,
        tier_of: Callable[[Place], Iterable[int]],
        options: BallotOptions | None = None,
    ) -> None:
        self._findings = findings
        self._rules = options if options and has_rules(options) else None
        self._tiers = _Tiers(tier_of)
        self._runs: tuple[list[NDArray[Any]], ...] = ([], [], [], [])  # sizes, choices, places and counts
        self._uses = np.zeros(0, np.int64)  # by place
        self._num_repeats, self._first_repeat = 0, (0, 0)  # its candidate and its line
        self._shares, self._rows_of_shares = array("d"), array("q")  # the counts that are not whole
        self.last_line = self._bytes = self._num_kept = 0
        self.decimals = 0  # of the counts that `marks` gives
        self._start_run()

    def add(self, places: Iterable[Place], count: float, line: int, no_opinion: Place | None = None) -> None:
        if count > MOST_VOTERS:
            raise LimitError(f"the count is above {MOST_VOTERS:,}", line)
        try:
            if no_opinion:
                self._aside.append(len(self._counts))
                self._places.append(self._tiers[no_opinion])
            self._places.extend(map(self._tiers.__getitem__, places))
        except InputError as refusal:  # `at_line` would be slow, once for each ballot
            refusal.line = line
            raise
        self._ends.append(len(self._places))
        if count % 1:
            self._shares.append(count)
            self._rows_of_shares.append(self._num_kept + len(self._counts))
        self._counts.append(int(count))
        self._lines.append(line)
        self.last_line = line
        if len(self._places) + len(self._lines) > _PLACES_PER_RUN:
            self._end_run()

    def add_numbered(self, piece: Piece, lines: BallotLines, candidate_of: NDArray[np.int32]) -> bool:
        """Like `add_named`, false where the piece has to be added line by line instead."""
        choices = np.empty(len(lines.marked), np.int32)
        if self._rules or not find_candidates(lines.marked, lines.sizes, candidate_of, choices):
            return False
        self._end_run()
        self._keep(lines.sizes, choices, lines.places, lines.counts)
        self.last_line = piece.line + lines.last_line
        return True

    def add_named(self, piece: Piece, lines: BallotLines, known: Collection[Place]) -> bool:
        """A name that is not `known` yet has checks to pass, which need its line."""
        assert lines.names
        names = strings_of(*lines.names.names()).to_pylist()
        if not names or not all(map(known.__contains__, names)):
            return False
        places = np.fromiter(map(self._tiers.__getitem__, names), np.intp)
        candidate_of = np.asarray(self._tiers.members)[np.asarray(self._tiers.offsets)[places]]
        if added := self.add_numbered(piece, lines, candidate_of):
            self._count_uses(places[lines.marked])
        return added

    def uses(self) -> dict[Place, int]:
        """How often each place was added."""
        self._end_run()
        return dict(zip(self._tiers, self._uses.tolist(), strict=False))

    def marks(self, names: Sequence[str], keep_best: bool = False) -> Marks:
        """A candidate twice on a ballot is refused or, with `keep_best`, keeps the better place."""
        self._end_run()
        if self._num_repeats:
            candidate, line = self._first_repeat
            if not keep_best:
                raise InputError(f"{quoted(names[candidate])} appears twice on this ballot", line)
            report_repeats(self._num_repeats, self._findings)
        sizes, choices, places, counts = self._runs
        sizes.insert(0, np.zeros(1, np.int8))
        offsets = joined(sizes, np.int64)
        np.cumsum(offsets, out=offsets)
        marks = Marks(offsets, joined(choices, np.int32), joined(places, np.int32), joined(counts, np.int64))
        if self._shares:
            numbers = marks.counts.astype(np.float64)
            numbers[np.asarray(self._rows_of_shares)] = self._shares
            marks.counts[:], self.decimals = whole_units(numbers, "the counts")
        report_blanks(marks, self._findings, self.decimals)
        return marks

    def _start_run(self) -> None:
        self._places, self._ends = array("i"), array("q", [0])
        self._counts, self._lines, self._aside = array("q"), array("q"), array("q")

    def _end_run(self) -> None:
        """Turn the ballots that were added one by one into marks."""
        if not self._counts:
            return
        places, starts = np.asarray(self._places), np.array(self._tiers.offsets)
        sizes = (starts[places + 1] - starts[places]).astype(np.int32)
        before = np.concatenate(([0], np.cumsum(sizes)))
        members = np.repeat(starts[places] - before[:-1], sizes) + np.arange(before[-1])
        choices, offsets = np.asarray(self._tiers.members)[members], before[np.asarray(self._ends)]
        tiers = np.repeat(np.arange(len(places), dtype=np.int32), sizes)
        first = np.zeros(len(self._counts), np.int32)
        first[np.asarray(self._aside)] = NO_OPINION
        if self._rules:
            ballots = np.repeat(np.arange(len(first)), np.diff(offsets))
            ranks = tiers - (np.asarray(self._ends)[:-1] - first)[ballots] + 1  # 0 for No opinion
            voters = np.maximum(self._counts, bool(self._shares))
            kept = ~(ranked := ranks > 0)
            kept[ranked] = marks_that_count(
                ballots[ranked], ranks[ranked], voters, self._rules, self._findings
            )
            offsets, choices, tiers = np.append(0, np.cumsum(kept))[offsets], choices[kept], tiers[kept]
        if len(repeats := repeated_marks(offsets, choices)):
            if not self._num_repeats:
                line = self._lines[int(np.searchsorted(offsets, repeats[0], "right")) - 1]
                self._first_repeat = int(choices[repeats[0]]), line
            self._num_repeats += len(repeats)
            offsets -= np.searchsorted(repeats, offsets)
            choices, tiers = np.delete(choices, repeats), np.delete(tiers, repeats)
        self._keep(np.diff(offsets), choices, places_of(offsets, tiers, first), np.asarray(self._counts))
        self._count_uses(places)
        self._start_run()

    def _keep(self, *arrays: NDArray[Any]) -> None:
        for runs, run in zip(self._runs, arrays, strict=True):
            runs.append(narrowed(run))
        self._num_kept += len(arrays[0])
        self._bytes += _BYTES_PER_BALLOT * len(arrays[0]) + _BYTES_PER_MARK * len(arrays[1])
        check_memory(self._bytes, "these ballots")

    def _count_uses(self, places: NDArray[Any]) -> None:
        uses = np.bincount(places, minlength=len(self._tiers))
        uses[: len(self._uses)] += self._uses
        self._uses = uses


def repeated_marks(offsets: NDArray[np.int64], choices: NDArray[np.int32]) -> NDArray[np.intp]:
    """The positions, ascending, of the marks whose candidate is earlier on the same ballot."""
    keys = np.repeat(np.arange(len(offsets) - 1) << 32, np.diff(offsets))
    keys += choices
    keys.sort()  # each ballot's keys stay in its own stretch
    if not (twice := keys[1:] == keys[:-1]).any():
        return np.zeros(0, np.intp)
    return np.sort(np.argsort(keys >> 32 << 32 | choices, kind="stable")[1:][twice])


def report_blanks(marks: Marks, findings: Findings, decimals: int = 0, are_battles: bool = False) -> None:
    blank = marks.offsets[1:] == marks.offsets[:-1]
    ballots = int(np.count_nonzero(blank)) if decimals else exact_sum(marks.counts[blank])
    what = "battles that compare nobody" if are_battles else "ballots with no marks counted as voters"
    findings.repairs[what] = ballots


def report_repeats(count: int, findings: Findings) -> None:
    findings.repairs["repeated marks dropped"] = count
    findings.warnings.append(f"{count:,} marks repeated a candidate on a ballot; the best place counted")


def places_of(offsets: NDArray[np.int64], tiers: NDArray[Any], first: NDArray[np.int32]) -> NDArray[np.int32]:
    """Places for marks that lie best first. Ballot b counts from `first[b]`, and equal `tiers` tie."""
    steps = np.zeros(len(tiers) + 1, np.int32)
    np.cumsum(tiers[1:] != tiers[:-1], out=steps[1:-1])
    return steps[:-1] - np.repeat(steps[offsets[:-1]] - first, np.diff(offsets))
