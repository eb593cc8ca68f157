"""Ballots from a column for each place, whose cells are candidates' names."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.doubt import doubt
from tallytree.elections.formats.table.place_columns import named_places
from tallytree.elections.formats.table.vocabulary import grid_of, place_of
from tallytree.elections.spelling import merge_spellings
from tallytree.errors import InputError, quoted
from tallytree.io.lookalike_names import lookalike_warnings
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import Marks
from tallytree.limits import check_limit

_FEWEST_TO_JUDGE = 5  # ballots
_FEWEST_UNANIMOUS = 10  # ballots; fewer may well agree on a place


def read_places(
    cells: Cells, columns: list[int], counts: NDArray[np.int64], options: BallotOptions, findings: Findings
) -> Ballots:
    codes, uses = np.ascontiguousarray(cells.codes[columns].T), cells.uses(columns)
    blank = cells.kinds <= Kind.NO_OPINION
    unsure = (uses > 0) & ((cells.kinds == Kind.FILLER) | np.asarray(pc.equal(cells.plain, "0")))
    for code in np.flatnonzero(unsure).tolist():  # what fills several places of a ballot is no name
        blank[code] = ((codes == code).sum(axis=1) > 1).any()
        if not blank[code] and cells.kinds[code] == Kind.FILLER:
            findings.warnings.append(
                f"{quoted(cells.texts[code].as_py())} was counted as a candidate; "
                "if it means no mark, empty those cells"
            )
    cells.count_no_marks(uses, blank, findings)
    named = (uses > 0) & ~blank
    if len(named_places(cells.body, columns)) > 1 and (overvotes := _overvotes(cells, named)):
        named[overvotes] = False
        findings.repairs["overvotes read as no mark"] = count = int(uses[overvotes].sum())
        findings.warnings.append(f"{count:,} cells such as A|B were read as overvotes, and count as no mark")
    check_limit("max_candidates", int(named.sum()), "candidates")
    written = cells.texts.filter(named).to_pylist()
    if not written:
        raise InputError("there are no candidates: no ballot names one")
    _refuse_non_names(cells, columns, named, written, options)
    if cells.body.header and not options.layout:
        _refuse_worded_ranks(cells, columns, written)
    if options.header is None:
        if cells.body.header and len(columns) == cells.body.width and not named_places(cells.body, columns):
            findings.warnings.append(
                "the first row was read as the header, since no ballot has its words; "
                "if it is a ballot, set header to false"
            )
        _refuse_second_header(cells, codes[0], uses, named)
    if not (cells.body.header or options.layout or options.columns):
        _check_constant_columns(cells, columns, uses, named, findings)
    choices = np.where(named, np.cumsum(named) - 1, -1).astype(np.int32)[codes]
    starts = np.arange(cells.num_rows + 1) * len(columns)
    candidates, meant = merge_spellings(written, starts, choices.ravel(), findings)
    findings.warnings += lookalike_warnings(pa.array(candidates), case=False)
    if len(candidates) < len(written):
        choices = np.append(meant, np.int32(-1))[choices]
    _drop_repeats(cells, columns, choices, candidates, options, findings)
    marked = choices >= 0
    offsets = np.concatenate(([0], np.cumsum(np.count_nonzero(marked, axis=1))))
    places = (np.cumsum(marked, axis=1, dtype=np.int32) - np.int32(1))[marked]
    return Ballots(candidates, Marks(offsets, choices[marked], places, counts))


def _refuse_worded_ranks(cells: Cells, columns: list[int], written: list[str]) -> None:
    """Where no header names a place, the headers may be the candidates, above ranks in unknown words."""
    body = cells.body
    if len(columns) < 2 or named_places(body, columns) or len(written) > len(columns):
        return
    if all(grid_of(body.name(c)) for c in columns) or all(re.search(r"\d", name) for name in written):
        raise InputError(
            "the cells may be ranks in words, or candidates; set layout to rank_per_candidate if the headers "
            "name the candidates and each cell holds a number, or to candidate_per_rank if each column is a "
            "place",
            option="layout",
            choices=["rank_per_candidate", "candidate_per_rank"],
        )


def _overvotes(cells: Cells, named: NDArray[np.bool_]) -> list[int]:
    """The texts in which a cast vote record lists the several candidates that one place was given to."""
    joined = named & np.asarray(pc.match_substring(cells.texts, "|"))
    known = set(cells.texts.filter(named).to_pylist()) if joined.any() else set()
    parts = ((code, cells.texts[code].as_py().split("|")) for code in np.flatnonzero(joined).tolist())
    return [code for code, names in parts if known.issuperset(map(str.strip, names))]


def _check_constant_columns(
    cells: Cells, columns: list[int], uses: NDArray[np.intp], named: NDArray[np.bool_], findings: Findings
) -> None:
    """One word down a whole column may be a unanimous choice, or a label such as the ward."""
    codes = cells.codes[columns]
    same = (codes == codes[:, :1]).all(axis=1)
    constant = np.flatnonzero(same & named[codes[:, 0]] & (uses[codes[:, 0]] == cells.num_rows))
    if same.all() or not len(constant):
        return
    cause, which = "this column holds one word on every row, so it may be no place", [columns[constant[0]]]
    after_gaps = not named[codes[: constant[-1]]].all()
    if after_gaps or cells.num_rows >= _FEWEST_UNANIMOUS:
        raise doubt(cells.body, f"{cause} (if it is one, set layout to candidate_per_rank)", which)
    findings.warnings.append(
        f"column {which[0] + 1} holds one word on every row; if it is no candidate, set columns"
    )


def _drop_repeats(
    cells: Cells,
    columns: list[int],
    choices: NDArray[np.int32],
    candidates: tuple[str, ...],
    options: BallotOptions,
    findings: Findings,
) -> None:
    """Keep a name's best place on a cast vote record. On a typed line, a repeat is a slip."""
    ordered = np.sort(choices, axis=1)
    twice = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
    if not len(rows := np.flatnonzero(twice.any(axis=1))):
        return
    body = cells.body
    if not body.header:
        name = candidates[ordered[rows[0], twice[rows[0]].argmax()]]
        raise InputError(f"{quoted(name)} appears twice on this ballot", cells.line(int(rows[0])))
    if not (options.layout or options.columns or named_places(body, columns)):
        raise doubt(body, "rows repeat a word and no header names a place, so the cells may be grades")
    order = np.argsort(choices[rows], axis=1, kind="stable")
    ballots, positions = np.nonzero(twice[rows])
    choices[rows[ballots], order[ballots, positions + 1]] = -1
    findings.repairs["repeated names dropped"] = len(ballots)
    findings.warnings.append(f"{len(rows):,} of the ballots named a candidate twice; the best place counts")


def _refuse_non_names(
    cells: Cells, columns: list[int], named: NDArray[np.bool_], written: list[str], options: BallotOptions
) -> None:
    """Refuse a cell that holds a header, several names, or a whole ranking."""
    body, known = cells.body, set(written)
    headers = {body.name(column) for column in columns if body.header and place_of(body.name(column))}
    orders: dict[frozenset[str], str] = {}
    for code, name in zip(np.flatnonzero(named).tolist(), written, strict=True):
        parts = {part.strip() for part in re.split(r"[=|;>]", name)} - {""}
        words = frozenset(re.findall(r"[^\s,;|>\[\]{}]+", name))
        reordered = len(columns) == 1 and orders.setdefault(words, name).split() != name.split()
        if name in headers and not name.isdecimal():
            cause, option = "the header is repeated here; remove this row", None
        elif options.layout or options.delimiter:
            continue
        elif reordered and not body.header:
            cause, option = "this line may be one name or several; for several, set delimiter", "delimiter"
        elif reordered or (len(parts) > 1 and (parts <= known or len(columns) == 1)):
            cause = (
                "a cell holds several names; set layout to ranking_per_cell if it is a whole ballot, or to "
                "candidate_per_rank if it is one name"
            )
            option = "layout"
        else:
            continue
        raise InputError(cause, cells.first(columns, np.arange(len(named)) == code)[0], option)


def _refuse_second_header(
    cells: Cells, first: NDArray[np.integer], uses: NDArray[np.intp], named: NDArray[np.bool_]
) -> None:
    """Refuse a first row of words that no ballot has, where ballots otherwise share their names."""
    own, times = np.unique(first[named[first]], return_counts=True)
    alone = len(first) > 1 and times.sum() == len(first) and (uses[own] == times).all()
    if alone and cells.num_rows > _FEWEST_TO_JUDGE and uses[named].sum() > 2 * named.sum():
        raise InputError(
            f"no other ballot has a name from this row, so it may be part of the header; remove it or, if it "
            f"is a ballot, set header to {'true' if cells.body.header else 'false'}",
            cells.line(0),
            option="header",
        )
