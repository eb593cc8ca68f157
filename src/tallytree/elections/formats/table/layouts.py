"""The layouts of a ballot table.

To add one, write its reader, a row here and in `ROLES`, and its rules in `rules/`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import OF_RANKS, ROLES, BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.table.battles import read_battles
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.long_rows import read_long_rows
from tallytree.elections.formats.table.places import read_place_columns, read_place_rows
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.ranking_cells import read_ranking_cells
from tallytree.elections.formats.table.ranks import read_rank_columns, read_rank_rows
from tallytree.io.reading import Findings

_FOR_TABLES = {"header", "header_line", "skip_lines", "comment", "delimiter", "sheet", "decimal", "layout"}
_FOR_BALLOTS = {"columns", "no_mark", "question", "question_column"}


@dataclass(frozen=True)
class Layout:
    read: Callable[[Cells, NDArray[np.int64], Findings], Ballots]
    options: tuple[str, ...]  # those that it takes beside the usual ones


_BATTLE_ROLES = {
    2: ["winner", "loser"],
    4: ["one side", "other side", "one side's score", "other side's score"],
}
_WHO, _NUMBERS = ("count", "voter", "repeats"), ("best", "marks")
LAYOUTS = {
    "rank_per_candidate": Layout(read_rank_columns, (*_NUMBERS, *_WHO, *OF_RANKS)),
    "candidate_per_rank": Layout(read_place_columns, (*_WHO, *OF_RANKS)),
    "ranking_per_cell": Layout(read_ranking_cells, ("separator", *_WHO)),
    "row_per_mark": Layout(read_long_rows, (*_NUMBERS, "count", "voter", *OF_RANKS)),
    "row_per_candidate": Layout(read_rank_rows, (*_NUMBERS, "lower_is_better", "label", "count")),
    "row_per_place": Layout(read_place_rows, ("label", "count", *OF_RANKS)),
    "battles": Layout(read_battles, (*_NUMBERS, *_WHO)),
}


def options_of(layout: str) -> set[str]:
    return {*_FOR_TABLES, *_FOR_BALLOTS, *LAYOUTS[layout].options} if layout in LAYOUTS else _FOR_TABLES


def roles_in(columns: Columns, plan: BallotOptions) -> tuple[dict[int, str], dict[str, str]]:
    """The role of each column that has one, and each role's option. A refused file may lack its layout."""
    roles = ROLES.get(plan.layout or "", ROLES["rank_per_candidate"])
    others = {role: option for role, option in roles.items() if option != "columns"}
    names = [role for role in roles if role not in others]  # the last holds for all columns that follow
    if plan.layout == "battles":
        names = _BATTLE_ROLES.get(len(columns.ballot), names[:3])
    used = {column: names[min(at, len(names) - 1)] for at, column in enumerate(columns.ballot)}
    given = {
        "count": columns.counts,
        "voter": columns.voter,
        "label": columns.label,
        "question_column": columns.question,
    }
    used |= {column: role for role, option in others.items() if (column := given[option]) is not None}
    return used, dict.fromkeys(names, "columns") | others
