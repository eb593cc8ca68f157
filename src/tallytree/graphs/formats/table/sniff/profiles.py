"""Tables of allele profiles: a name, and then a call for each locus."""

import re

from tallytree.errors import InputError, listed
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.profiles import MISSING
from tallytree.io.body import Body
from tallytree.io.header import Signs
from tallytree.io.numbers import is_number
from tallytree.io.plan import Draft
from tallytree.io.table import MOST_COLUMNS_JUDGED, Row, Table

_CALL = re.compile("|".join([r"(INF-)?\*?[0-9]+", "", *MISSING]))
# How GrapeTree and chewBBACA head the column of names.
_CORNER = re.compile(r"#(?i:name|strain)|FILE")
_NO_LOCUS = "(r|cg)?st( id)?|clonal complex"
_FEWEST_LOCI = 7  # as in the classic schemes


def settle_profile_metric(table: Table, draft: Draft[GraphOptions]) -> None:
    """Take a table for profiles where it is headed as those tools head theirs."""
    plan, comments = draft.plan, table.comments
    if plan.metric or plan.source or plan.target or plan.weight or plan.layout not in (None, "points"):
        return
    corner = re.split(r"[\s,;]", comments[-1])[0] if comments else table.top[0].cells[0]
    if plan.missing:
        draft.settle(metric="hamming")
    elif _CORNER.fullmatch(corner) and holds_calls(table.top[1:], 4):
        text = (
            "The rows were read as allele profiles, and compared by the columns that differ. "
            "If they are coordinates, set metric."
        )
        draft.assume("metric", "hamming", ["hamming", "euclidean"], text)


def holds_calls(rows: list[Row], fewest: int = _FEWEST_LOCI) -> bool:
    cells = (cell for row in rows for cell in row.cells[1:MOST_COLUMNS_JUDGED])
    return any(len(row.cells) > fewest for row in rows) and all(map(_CALL.fullmatch, cells))


def profile_signs() -> Signs:
    def is_header(row: Row, below: list[Row]) -> bool | None:
        """Loci have names of their own, which no call repeats."""
        names = row.cells[1:MOST_COLUMNS_JUDGED]
        calls = {cell for other in below for cell in other.cells[1:MOST_COLUMNS_JUDGED]}
        fresh = len(set(names) - calls) == len(names) > 0
        return fresh and not any(is_number(name) or _CALL.fullmatch(name) for name in names)

    return Signs(is_header, lambda *_: False)


def settle_profiles(body: Body, draft: Draft[GraphOptions]) -> None:
    firsts = body.sample(0)
    distinct = len(set(firsts)) == len(body.top)
    named = bool(body.header) and words.says(
        body.heading(0), f"{words.NAME}|{words.ID}|{_NO_LOCUS}|#? ?(file|strain|sample|isolate)"
    )
    has_label = named or (distinct and not all(map(_CALL.fullmatch, firsts)))
    draft.settle(layout="points", label=body.key(0) if has_label else "none")
    if distinct and not has_label and not draft.plan.coordinates:
        text = "The first column was compared like the others. If it names the rows, set label."
        draft.assume("label", "none", ["none", body.key(0)], text)
    label = body.find_optional(draft.plan.label, "label")
    columns = [column for column in range(body.width) if column != label]
    others = [c for c in columns if body.heading(c).startswith("#") or words.says(body.heading(c), _NO_LOCUS)]
    loci = body.keys(sorted(set(columns) - set(others)))
    if not loci and not draft.plan.coordinates:
        raise InputError(
            "the table has no column of calls beside the names", option="label", choices=["none"]
        )
    draft.settle(coordinates=loci)
    if others:
        text = (
            f"{listed(map(body.name, others))} is no locus, and was left out. If it is one, set coordinates."
        )
        draft.assume("coordinates", loci, body.keys(), text, body.keys(columns))
