"""Tables of allele profiles: a name, and then a call for each locus."""

import re
from collections import Counter

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.profiles import CALL
from tallytree.io.sniff.columns import Column, column_of, keys
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import MOST_COLUMNS_JUDGED, Row, Table
from tallytree.io.tables.table_body import Body

_CALL = re.compile(CALL)
_CALL_OR_BASE = re.compile(f"{CALL}|[ACGTacgt]")
_HASH = re.compile("[0-9a-f]{32,64}")
# How GrapeTree and chewBBACA head the column of names.
_CORNER = re.compile(r"#(?i:name|strain|id|sample|isolate)|FILE")
_TYPE = "(r|cg)?st( id)?|clonal complex|cc"
_SAMPLE = "#? ?(file|strain|sample|isolate|genome)"
_ABOUT_THE_SAMPLE = (
    "(.* )?(year|date|month|day|week|ward|country|region|city|hospital|site|source|host|species|serotype"
    "|age|sex|lineage|scheme|cluster|outbreak|group|class|label|notes?|comments?)( .*)?"
)
_NO_LOCUS = words.NAME, words.ID, _SAMPLE, _ABOUT_THE_SAMPLE
_YEAR = r"^(19[5-9]|20[0-4])\d$"
_FEWEST_LOCI = 4
_OUTER_COLUMNS = 30  # what tells of the sample stands at a table's ends
_PROFILES = Proposal({"metric": "hamming"}, "The cells are alleles, and distance is the number that differ.")


def known_profiles(table: Table, plan: GraphOptions) -> list[Proposal]:
    """A table of calls that is headed as those tools head theirs, or whose calls are hashes."""
    if plan.metric or plan.source or plan.target or plan.weight or plan.layout not in (None, "points"):
        return []
    rows, comments = table.top[1:], table.comments
    corner = re.split(r"[\s,;]", comments[-1])[0] if comments else table.top[0].cells[0]
    hashed = any(len(list(filter(_HASH.fullmatch, row.cells[:_OUTER_COLUMNS]))) > 2 for row in rows[:3])
    known = (hashed or _CORNER.fullmatch(corner)) and holds_calls(rows, 2 if hashed else _FEWEST_LOCI)
    return [_PROFILES] if plan.missing or known else []


def holds_calls(rows: list[Row], fewest: int = _FEWEST_LOCI) -> bool:
    """Whether most columns hold nothing else."""
    width = min(max((len(row.cells) for row in rows), default=0), MOST_COLUMNS_JUDGED)
    calls = sum(all(_CALL_OR_BASE.fullmatch(row.cell(at)) for row in rows) for at in range(1, width))
    return calls >= fewest and 3 * calls > 2 * (width - 1)


def alleles_or_numbers(body: Body, plan: GraphOptions) -> list[Proposal]:
    named = words.named_axes(body.headings) or words.named_degrees(body.headings)
    if plan.metric or plan.coordinates or named or not holds_calls(body.top):
        return []
    straight = Proposal({"metric": "euclidean"}, "The numbers are coordinates.")
    return in_doubt("the numbers may be coordinates, or name alleles or categories", _PROFILES, straight)


def is_header(row: Row, below: list[Row]) -> bool:
    """Loci have names of their own, which no call repeats."""
    names = row.cells[1:MOST_COLUMNS_JUDGED]
    calls = {cell for other in below for cell in other.cells[1:MOST_COLUMNS_JUDGED]}
    fresh = len(set(names) - calls) == len(names) > 0
    worded = not any(is_number(name) or _CALL.fullmatch(name) for name in names)
    return bool(_CORNER.fullmatch(row.cells[0])) or (fresh and worded)


def names_samples(first: Column) -> bool:
    named = first.says(words.NAME, words.ID, _TYPE, _SAMPLE)
    return named or (first.distinct and not all(map(_CALL.fullmatch, first.cells)))


def label(body: Body, plan: GraphOptions) -> list[Proposal]:
    first = column_of(body, 0)
    named = Proposal({"label": first.key}, f"Column {quoted(first.key)} names the rows.")
    unnamed = Proposal({"label": "none"}, "The first column is a locus.")
    if names_samples(first):
        return [named]
    if not first.distinct or plan.coordinates:
        return [unnamed]
    return in_doubt("the first column may name the rows, or be a locus", named, unnamed)


def loci(body: Body, plan: GraphOptions) -> list[Proposal]:
    if plan.coordinates:
        return []
    name = body.find_optional(plan.label, "label")
    inner = range(_OUTER_COLUMNS, body.width - _OUTER_COLUMNS)
    columns = [column_of(body, at) for at in range(body.width) if at not in inner and at != name]
    known = [
        c for c in columns if (c.heading or "")[:1] == "#" or c.says(_TYPE)
    ]  # GrapeTree passes them over
    if not (kinds := {column: _kind(column, plan) for column in columns if column not in known}):
        raise InputError("there is no column of calls beside the names", option="label", choices=["none"])
    [(usual, _)] = Counter(kinds.values()).most_common(1)
    odd = [c for c in kinds if kinds[c] != usual or c.dated or c.says(*_NO_LOCUS) or c.holds(_YEAR)]
    doubted = [column for column in odd if len(column.values) > 1 or not body.table.is_short]

    def without(some: list[Column]) -> Proposal:
        out = {name, *(column.at for column in (*known, *some))}
        text = f"All columns but {listed(keys(some))} are compared." if some else "Each column is compared."
        return Proposal({"coordinates": body.keys(at for at in range(body.width) if at not in out)}, text)

    choices = [without(some) for some in (doubted, [], *([c] for c in doubted)) if len(some) < len(kinds)]
    return in_doubt(f"{listed(keys(doubted))} may be no locus", *choices) if doubted else choices[:1]


def _kind(column: Column, plan: GraphOptions) -> str:
    """How its cells are written, where they are no usual calls."""
    other = next((cell for cell in column.cells if not (_CALL.fullmatch(cell) or cell in plan.missing)), "")
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", other))
