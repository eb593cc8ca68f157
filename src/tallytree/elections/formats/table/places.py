"""Ballots from candidates' names, with a column or a row for each place."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.overvotes import marks_that_count
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.elections.formats.table.words import ADDRESS_WITHIN, OVERVOTED, place_of
from tallytree.elections.spelling import merge_spellings
from tallytree.errors import InputError, quoted
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import Marks
from tallytree.limits import check_limit

OVERVOTE = r"[|\r\n]+"  # between the several names that a cast vote record holds in one place


def read_place_columns(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    codes = np.ascontiguousarray(cells.codes_of(cells.within_rows(cells.columns.ballot)).T)
    candidates, choices = _choices(cells, codes, counts, findings)
    rows, positions = _repeats(choices)
    if len(rows) and not cells.body.header:  # on a typed line, a repeat is a slip
        name = cells.texts[codes[rows[0], positions[0]]]
        cause = f"{quoted(name)} appears twice on this ballot"
        raise InputError(
            cause, int(cells.lines[rows[0]]), "no_mark", [name], "if it means no mark, set no_mark"
        )
    return _ballots(candidates, choices, counts, (rows, positions), findings)


def read_place_rows(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    """The rows are the places in order or, with `label`, those that their labels name."""
    codes = np.ascontiguousarray(cells.codes[cells.columns.ballot])
    if (label := cells.columns.label) is not None:
        places = cells.texts.sizes[cells.codes[label]]
        if np.isnan(places).any() or len(np.unique(places)) < len(places):
            cause = f"{quoted(cells.body.name(label))} must give each row a place of its own"
            raise InputError(
                f"{cause}; to take the rows in order, set label to none", None, "label", ["none"]
            )
        codes = codes[:, np.argsort(places)]
    candidates, choices = _choices(cells, codes, counts, findings)
    return _ballots(candidates, choices, counts, _repeats(choices), findings)


def _choices(
    cells: Cells, codes: NDArray[Any], counts: NDArray[np.int64], findings: Findings
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """As `names_in`, less what follows an overvote or a skipped rank that ends its ballot."""
    candidates, choices, is_overvote = names_in(cells, cells.columns.ballot, codes, findings)
    named = choices >= 0
    overvoted = is_overvote[codes] if is_overvote.any() else np.zeros(codes.shape, np.bool_)
    irregular = np.concatenate([np.nonzero(each)[0] for each in (overvoted, named[:, 1:] > named[:, :-1])])
    rows = np.unique(irregular)
    at, places = np.nonzero(named[rows] | overvoted[rows])
    ballots, voters = rows[at], cells.voters_in(counts)
    kept = marks_that_count(ballots, places + 1, voters, cells.plan, findings, overvoted[ballots, places])
    choices[ballots[~kept], places[~kept]] = -1
    return candidates, choices


def names_in(
    cells: Cells, columns: list[int], codes: NDArray[Any], findings: Findings
) -> tuple[tuple[str, ...], NDArray[np.int32], NDArray[np.bool_]]:
    """The candidates, each cell's position among them or -1, and the texts that are overvotes.

    `codes` has a row for each ballot.
    """
    texts, uses = cells.texts, cells.uses(columns)
    refuse_voters(cells, columns)
    blank = texts.kinds <= Kind.NO_OPINION
    is_overvote = (uses > 0) & blank & texts.matching(OVERVOTED)
    cells.count_no_marks(uses, blank & ~is_overvote, findings)
    named = (uses > 0) & ~blank
    if len(columns) > 1 and (overvotes := joined_names(cells, named, OVERVOTE)):
        named[overvotes], is_overvote[overvotes] = False, True
    written, positions = numbered_texts(texts, named)
    _refuse_header(cells, columns, written)
    choices = positions[codes]
    starts = np.arange(len(codes) + 1) * codes.shape[1]
    candidates, meant = merge_spellings(written, starts, choices.ravel(), findings)
    if len(candidates) < len(written):
        choices = np.append(meant, np.int32(-1))[choices]
    return candidates, choices, is_overvote


def numbered_texts(texts: Texts, named: NDArray[np.bool_]) -> tuple[list[str], NDArray[np.int32]]:
    """The texts that name someone, and each text's position among them or -1."""
    check_limit("max_candidates", int(named.sum()), "candidates")
    if not named.any():
        raise InputError("there are no candidates: no ballot names one")
    return texts.where(named), np.where(named, np.cumsum(named) - 1, -1).astype(np.int32)


def refuse_voters(cells: Cells, columns: list[int]) -> None:
    """A stray quote folds whole rows into a cell, and a stray comma moves an address among the names."""
    texts, uses = cells.texts, cells.uses(columns)
    addresses = (uses > 0) & texts.matching(ADDRESS_WITHIN)
    faulty = addresses & (2 * uses[addresses].sum() < uses[1:].sum())  # or else they are the candidates' own
    if delimiter := cells.body.table.delimiter:
        folded_rows = (uses == 1) & texts.matching(rf"\n.*{re.escape(delimiter)}|{re.escape(delimiter)}.*\n")
        folded_rows[joined_names(cells, uses > 0, OVERVOTE) if folded_rows.any() else []] = False
        faulty |= folded_rows
    if faulty.any():
        line, column = cells.first(columns, faulty)
        raise InputError(
            f"the cell under {column} holds an e-mail address or other rows, and no candidate; "
            "close each quote, and put quotes around a cell that holds the separator",
            line,
        )


def joined_names(cells: Cells, named: NDArray[np.bool_], between: str) -> list[int]:
    """The texts that consist of other names, with this pattern between them."""
    joined = np.flatnonzero(named & cells.texts.matching(between)).tolist()
    known = set(cells.texts.where(named)) if joined else set()
    return [
        code
        for code in joined
        if known.issuperset(filter(None, map(str.strip, re.split(between, cells.texts[code]))))
    ]


def _refuse_header(cells: Cells, columns: list[int], written: list[str]) -> None:
    first = cells.body.heading(columns[0])
    if first in written and place_of(first) and not first.isdecimal():
        is_header = np.arange(len(cells.texts)) == cells.texts.written.index(first).as_py()
        line, _ = cells.first(columns, is_header)
        remedy = "remove this row, or set skip_lines"
        raise InputError("the header is repeated here", line, "skip_lines", remedy=remedy)


def _repeats(choices: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The ballots and the places at which a name stands that has a better place too."""
    ordered = np.sort(choices, axis=1)
    twice = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
    rows = np.flatnonzero(twice.any(axis=1))
    ballots, positions = np.nonzero(twice[rows])
    return rows[ballots], np.argsort(choices[rows], axis=1, kind="stable")[ballots, positions + 1]


def _ballots(
    candidates: tuple[str, ...],
    choices: NDArray[np.int32],
    counts: NDArray[np.int64],
    repeats: tuple[NDArray[np.intp], NDArray[np.intp]],
    findings: Findings,
) -> Ballots:
    if len(rows := repeats[0]):
        choices[repeats] = -1
        findings.repairs["repeated names dropped"] = len(rows)
        findings.warnings.append(
            f"{len(np.unique(rows)):,} of the ballots named a candidate twice; the best place counts"
        )
    marked = choices >= 0
    offsets = np.concatenate(([0], np.cumsum(np.count_nonzero(marked, axis=1))))
    places = (np.cumsum(marked, axis=1, dtype=np.int32) - np.int32(1))[marked]
    return Ballots(candidates, Marks(offsets, choices[marked], places, counts))
