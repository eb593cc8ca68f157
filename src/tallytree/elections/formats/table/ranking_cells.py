"""Ballots from one cell each, such as `Ash;Birch;Cedar;` or `Ash > Birch = Cedar`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.builder import places_of, repeated_marks
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.places import numbered_texts
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.elections.formats.table.words import ADDRESS_WITHIN
from tallytree.elections.spelling import merge_spellings
from tallytree.errors import InputError, quoted, unclear
from tallytree.io.reading import Findings
from tallytree.kernels.schulze.marks import Marks

_COUNTED = r"^\d+ ?: "
_SCORED = r"[:(] ?[\d.]+\)?$"
_ARROW = "(?:-+|=)>|[→≻]"
# How each kind of list is known, and what stands between its names.
_WRITTEN_LISTS = [
    (r"(?s)^1[.:)] .*[,;\s]2[.:)] ", r"(?:^|[,;\s]+)\d+[.:)] "),
    (r"^[^;>|]*\n[^;>|]*$", r"\r?\n"),
]
_ITEM = r"""(?:"[^"\\;]+"|'[^'\\;]+'|\d+)"""
_LIST = rf"^\[\s*(?:{_ITEM}\s*,?\s*)*\]$"


def read_ranking_cells(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    ballot = cells.columns.ballot
    if len(ballot) != 1:
        cause = "set columns to the one column that holds the rankings"
        raise InputError(cause, option="columns", choices=cells.body.keys())
    uses, separator = cells.uses(ballot), cells.plan.separator or ";"
    blank = cells.texts.kinds <= Kind.NO_OPINION
    cells.count_no_marks(uses, blank, findings)
    rankings = plain_rankings(pc.if_else(blank | (uses == 0), "", cells.texts.written))
    unknown = r"^[\[{].*[\]}]$| < " if separator == "," else " < "
    if (lists := np.asarray(pc.match_substring_regex(rankings, unknown))).any():
        cause = "this list cannot be read; write it as Ash > Birch = Cedar"
        raise InputError(cause, cells.first(ballot, lists)[0])
    # Each distinct ranking is split once, and its marks are then copied to the rows that hold it.
    written, tiers, rankings_of = split_rankings(rankings, separator)
    coded = written.dictionary_encode()
    names, codes = Texts(coded.dictionary, cells.plan), coded.indices.to_numpy()
    named = names.kinds > Kind.NO_OPINION
    spellings, positions = numbered_texts(names, named)
    if 0 < 2 * np.count_nonzero(names.matching(ADDRESS_WITHIN)) < named.sum():
        cause = "this ranking holds an e-mail address among the candidates; remove it"
        raise InputError(cause, cells.first(ballot, cells.texts.matching(ADDRESS_WITHIN))[0])
    if names.matching(_COUNTED).any():
        cause = "this ranking starts with a count; give the counts a column of their own"
        raise InputError(cause, cells.first(ballot, cells.texts.matching(_COUNTED))[0])
    if names.matching(_SCORED)[named].all():
        cause = "each name has a number after it; give each candidate a column for its numbers"
        raise InputError(cause, cells.first(ballot, ~blank)[0])
    kept = named[codes]
    choices, tiers = positions[codes[kept]], tiers[kept]
    starts = np.searchsorted(rankings_of[kept], np.arange(len(rankings) + 1))
    own = cells.codes[ballot[0]]
    sizes = np.diff(starts)[own]
    offsets = np.concatenate(([0], np.cumsum(sizes)))
    marks = np.repeat(starts[own] - offsets[:-1], sizes) + np.arange(offsets[-1])
    candidates, meant = merge_spellings(spellings, offsets, choices[marks], findings)
    chosen = meant[choices[marks]]
    for mark in repeated_marks(offsets, chosen)[:1].tolist():
        line = int(cells.lines[np.searchsorted(offsets, mark, "right") - 1])
        raise InputError(f"{quoted(candidates[chosen[mark]])} appears twice on this ballot", line)
    if "separator" not in findings.given and any(">" in name or ";" in name for name in candidates):
        cause = f"the names in a cell stand between {separator}, and some hold > or ; too"
        raise unclear(cause, "separator", dict.fromkeys([">", ";", separator]))
    places = places_of(offsets, tiers[marks], np.zeros(len(own), np.int32))
    return Ballots(candidates, Marks(offsets, chosen, places, counts))


def plain_rankings(texts: pa.Array) -> pa.Array:
    """With arrows put as `>`, and lists as `Ash;Birch;`: numbered ones, a name to a line, and programs'."""
    texts = pc.replace_substring_regex(texts, _ARROW, ">")
    for whole, between in _WRITTEN_LISTS:
        if pc.any(lists := pc.match_substring_regex(texts, whole)).as_py():
            items = pc.utf8_ltrim(pc.replace_substring_regex(texts, f"{between}|$", ";"), ";")
            texts = pc.if_else(lists, items, texts)
    if not pc.any(lists := pc.match_substring_regex(texts, _LIST)).as_py():
        return texts
    items = pc.replace_substring_regex(
        texts, r"""^\[\s*|\]$|(?:"([^"]+)"|'([^']+)'|(\d+))\s*,?\s*""", r"\1\2\3;"
    )
    return pc.if_else(lists, pc.utf8_slice_codeunits(items, 1, -1), texts)


def split_rankings(
    rankings: pa.Array, separator: str
) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.int64]]:
    """All the names as written, and for each the number of its tier and of its ranking."""
    if separator == "none":
        rankings, separator = pc.replace_substring_regex(rankings, ".", r"\0;"), ";"
    if separator == "space":
        tiers = pc.utf8_split_whitespace(rankings)
    else:
        tiers = pc.split_pattern(rankings, separator)
    names, numbers = tiers.flatten(), np.arange(len(tiers.flatten()))
    if separator == ">":
        tied = pc.split_pattern(names, "=")
        names, numbers = tied.flatten(), pc.list_parent_indices(tied).to_numpy()
    return pc.utf8_trim_whitespace(names), numbers, pc.list_parent_indices(tiers).to_numpy()[numbers]
