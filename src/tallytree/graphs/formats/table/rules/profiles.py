"""Tables of allele profiles: a name, and then a call for each locus."""

import re
from collections import Counter
from collections.abc import Callable

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions, in_ranges
from tallytree.graphs.profiles import CALL
from tallytree.io.reading import MOST_READINGS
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
_TYPE = "(r|cg)?st( id)?|clonal complex|cc|complex type"
_SAMPLE = "#? ?(file|strain|sample|isolate|genome)"
_ABOUT_THE_SAMPLE = (
    "(.* )?(year|date|month|day|week|ward|country|region|city|hospital|site|source|host|species|serotype"
    "|age|sex|batch|patient|lineage|scheme|cluster|outbreak|group|class|label|notes?|comments?|hc \\d+"
    "|coverage|depth|n ?50|contigs|reads|length|size|run|missing|postcode|zip)( .*)?"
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
    return [_PROFILES] if plan.missing or (known and not _compares_samples(table)) else []


def _compares_samples(table: Table) -> bool:
    """Whether the rows' names head columns in which they have 0: those tools head their distances alike."""
    header = (table.comments and table.commented_header) or table.top[0]
    places = {name: at for at, name in enumerate(header.cells) if at}
    own = [row.cell(places[row.cells[0]]) for row in table.top if row.cells[0] in places]
    return len(own) > 1 and not "".join(own).strip("0.-")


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
    """As in GrapeTree, a sequence type and a column that is marked with # are none."""
    if plan.coordinates:
        return []
    name, is_wide = body.find_optional(plan.label, "label"), body.width > 2 * _OUTER_COLUMNS
    places = [at for at in range(body.width) if at != name and not body.heading(at).startswith("#")]
    some = [column_of(body, at) for at in places[:: len(places) // (2 * _OUTER_COLUMNS) + 1]]
    if not (kinds := Counter(_kind(column, plan) for column in some if not column.says(_TYPE))):
        raise InputError("there is no column of calls beside the names", option="label", choices=["none"])
    [(usual, _)] = kinds.most_common(1)
    [(series, uses)] = Counter(column.series for column in some).most_common(1)

    # Where all inner loci are named alike, a column that is named otherwise is in doubt.
    inner = some[len(some) // 4 : len(some) - len(some) // 4]
    are_alike = uses > _FEWEST_LOCI and all(column.series == series for column in inner)

    def is_odd(column: Column) -> bool:
        by_name = column.says(_TYPE, *_NO_LOCUS) and not (column.series == series and uses > _FEWEST_LOCI)
        by_name |= are_alike and column.series != series
        return by_name or _kind(column, plan) != usual or column.dated or column.holds(_YEAR)

    def is_text(column: Column) -> bool:
        """Among many numbered calls."""
        return is_wide and not usual and bool(column.cells) and not any(map(_CALL.fullmatch, column.cells))

    odd: dict[int, Column] = {}
    for inwards in (places, places[::-1]):
        outer = _outer_columns(body, inwards, is_odd)
        # Whatever lies beyond a column of text may be no locus either, however it looks.
        texts = [count for count, column in enumerate(outer[: len(places) // 2]) if is_text(column)]
        odd |= {c.at: c for count, c in enumerate(outer) if is_odd(c) or count < max(texts, default=0)}
    known = {c for c in odd.values() if c.says(_TYPE) or (is_text(c) and c.says(*_NO_LOCUS))}
    others = (odd[at] for at in sorted(odd) if odd[at] not in known)
    doubted = [column for column in others if len(column.values) > 1 or not body.table.is_short]

    def without(some: list[Column]) -> Proposal:
        out = {column.at for column in (*known, *some)}
        kept = [at for at in places if at not in out]
        text = f"All columns but {listed(keys(some))} are compared." if some else "Each column is compared."
        return Proposal({"coordinates": in_ranges(body.keys(), kept) if doubted else body.keys(kept)}, text)

    ways = [doubted, [], *([column] for column in doubted[:MOST_READINGS])]
    choices = [without(some) for some in ways if len(some) + len(known) < len(places)]
    return in_doubt(f"{listed(keys(doubted))} may be no locus", *choices) if doubted else choices[:1]


def _outer_columns(body: Body, inwards: list[int], is_odd: Callable[[Column], bool]) -> list[Column]:
    """From one end of the table, until many in a row look like loci."""
    columns: list[Column] = []
    stop = _OUTER_COLUMNS
    while len(columns) < min(stop, len(inwards)):
        columns.append(column_of(body, inwards[len(columns)]))
        if is_odd(columns[-1]):
            stop = len(columns) + _OUTER_COLUMNS
    return columns


def _kind(column: Column, plan: GraphOptions) -> str:
    """How its cells are written, where they are no usual calls."""
    other = next((cell for cell in column.cells if not (_CALL.fullmatch(cell) or cell in plan.missing)), "")
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", other))
