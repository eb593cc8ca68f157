"""Clear Ballot's cast vote record: a row for each card, and a column of 0 or 1 for each candidate and place.

Such a column is headed `Choice_ID_PARTY:contest:place:vote rule:candidate:party`. That of a contest which is
not ranked has no place. The other columns identify the card, and are never read.
"""

import re
from collections import defaultdict
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.builder import repeated_marks, report_blanks, report_repeats
from tallytree.elections.formats.overvotes import marks_that_count, share_a_rank
from tallytree.elections.spelling import folded, tidy
from tallytree.errors import InputError, listed, quoted, unclear
from tallytree.io.reading import Findings, View
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.open_table import open_table
from tallytree.io.source import Source
from tallytree.io.tables.table import Batch, Row
from tallytree.kernels.schulze.marks import Marks

_MOST_TITLE_LINES = 10
_KEYWORD = re.compile(r"Choice[_ ]\d++[_ ]\d++:", re.IGNORECASE)
_RANKED = re.compile(rf"{_KEYWORD.pattern}(.*?):(\d{{1,9}}):[^:]*+:(.+):[^:]*+", re.IGNORECASE)
_WRITE_IN = re.compile(r"write[ -]?in", re.IGNORECASE)
_CELLS = ["", "0", "0.0", "1", "1.0"]
_FIRST_TICK = 3  # in _CELLS


class _Oval(NamedTuple):
    place: int
    column: int
    candidate: str


def recognise(source: Source, options: BallotOptions) -> Match:
    found = any(len(_KEYWORD.findall(line)) > 1 for line in islice(source.head_lines(), _MOST_TITLE_LINES))
    return Match.KEYWORD if found else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    findings, table = source.findings, open_table(source, options, comment_marks="#", words=False)
    header = next((row for row in table.top if any(map(_RANKED.fullmatch, row.cells))), None)
    if header is None:
        raise InputError(
            "no contest is ranked: no column is headed Choice_1_1:contest:place:rule:candidate:party"
        )
    ovals = sorted(_contest(header, options.question, findings))
    findings.view = View.of_names(header.cells, {header.cells[oval.column]: "mark" for oval in ovals})
    names = tuple(dict.fromkeys(oval.candidate for oval in sorted(ovals, key=lambda oval: oval.column)))
    sizes, ticked, without = zip(*table.map(partial(_ticks, header, ovals)), strict=True)
    findings.repairs["cards without this contest left out"] = sum(without)
    lengths, ticks = np.concatenate(sizes), np.concatenate(ticked)
    cards, voters = np.repeat(np.arange(len(lengths)), lengths), np.ones(len(lengths), np.int64)
    ranks = np.array([oval.place - ovals[0].place + 1 for oval in ovals])[ticks]
    kept = marks_that_count(cards, ranks, voters, options, findings, share_a_rank(cards, ranks))
    positions = {name: position for position, name in enumerate(names)}
    choices = np.array([positions[oval.candidate] for oval in ovals], np.int32)[ticks[kept]]
    if write_ins := [names[choice] for choice in np.unique(choices) if _WRITE_IN.search(names[choice])]:
        cause = "a line for write-ins may stand for several people, and counts as one candidate"
        findings.warnings.append(f"{cause}: {listed(write_ins)}; exclude withdraws it")
    marks = _marks(np.bincount(cards[kept], minlength=len(lengths)), choices, findings)
    report_blanks(marks, findings)
    return Ballots(names, marks)


def _contest(header: Row, question: str | None, findings: Findings) -> list[_Oval]:
    contests: dict[str, list[_Oval]] = defaultdict(list)
    for column, name in enumerate(header.cells):
        if found := _RANKED.fullmatch(name):
            contests[tidy(found[1])].append(_Oval(int(found[2]), column, tidy(found[3])))
    wanted = folded(question or "")
    fits = [name for name in contests if folded(name) == wanted]
    fits = fits or [name for name in contests if wanted in folded(name)]
    if not fits:
        raise unclear(f"no ranked contest is named {quoted(question)}", "question", contests)
    if len(fits) > 1:
        raise unclear("there are several ranked contests", "question", fits)
    findings.question, findings.questions = fits[0], list(contests)
    findings.notes.append(f"The contest is {quoted(fits[0])}.")
    return contests[fits[0]]


def _ticks(header: Row, ovals: list[_Oval], batch: Batch) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
    """The ticks on each card, their ovals with the best first, and the cards left out."""
    batch = batch.where(batch.lines > header.line)
    cells = pa.concat_arrays([batch.column(oval.column) for oval in ovals])
    codes = np.asarray(pc.index_in(cells, pa.array(_CELLS)).fill_null(-1)).reshape(len(ovals), len(batch)).T
    for row, oval in np.argwhere(codes < 0)[:1].tolist():
        raise InputError(
            f"the cell under {quoted(header.cells[ovals[oval].column])} must be 0 or 1", int(batch.lines[row])
        )
    has_contest = codes.any(axis=1)
    for line in batch.lines[has_contest & (batch.sizes <= max(oval.column for oval in ovals))][:1].tolist():
        raise InputError("this row is shorter than the header; the file may be cut short", line)
    ticks = codes[has_contest] >= _FIRST_TICK
    return ticks.sum(axis=1), np.nonzero(ticks)[1], len(batch) - len(ticks)


def _marks(sizes: NDArray[np.intp], choices: NDArray[np.int32], findings: Findings) -> Marks:
    """A candidate who is ticked at several places keeps the best."""
    offsets = np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
    if len(repeats := repeated_marks(offsets, choices)):
        report_repeats(len(repeats), findings)
        offsets, choices = offsets - np.searchsorted(repeats, offsets), np.delete(choices, repeats)
    places = np.arange(len(choices)) - np.repeat(offsets[:-1], np.diff(offsets))
    return Marks(offsets, choices, places.astype(np.int32), np.ones(len(sizes), np.int64))


REGISTRY.register(Format("clear-ballot", recognise, read, aliases=("clear_ballot", "clearballot")))
