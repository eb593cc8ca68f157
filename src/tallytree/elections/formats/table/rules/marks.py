"""Which marks are best, and which are none. Arrays of marks are cells × ballots."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.battles import Won, outcomes
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.long_rows import ballot_of_each_row
from tallytree.elections.formats.table.plan import BY_COLUMN
from tallytree.elections.formats.table.rules.sample import WIDEST_FORM, Numbers, are_rankings, repeats_in
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import InputError, listed, quoted
from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.tables.table_body import words_of

_SEEN_BUT_UNANSWERED = ({-99}, {-999})  # as Qualtrics and Moodle write it
_FEWEST_TO_JUDGE = 4  # ballots whose ties tell scores from ranks
_CELLS_JUDGED = 50_000
_LOWEST = Proposal({"best": "lowest"}, "The lowest number is best.")
_HIGHEST = Proposal({"best": "highest"}, "The highest number is best.")
_FIRST_CHOICE = Proposal(_LOWEST.options, "1 is the first choice.", convention=True)


def no_mark_or_not(plan: BallotOptions, texts: list[str], doubt: str, otherwise: str) -> list[Proposal]:
    """The empty text in `no_mark` says that all others are marks."""
    if not texts or "" in plan.no_mark:
        return []

    def as_no_mark(some: list[str], *closing: str) -> Proposal:
        text = f"{listed(some)} {'means' if len(some) == 1 else 'mean'} no mark."
        return Proposal({"no_mark": [*plan.no_mark, *some, *closing]}, text)

    singly = [as_no_mark([text], "") for text in texts if len(texts) > 1]
    subject = f"Each of {listed(texts)}" if len(texts) > 1 else listed(texts)
    kept = Proposal({"no_mark": [*plan.no_mark, ""]}, f"{subject} is {otherwise}.")
    return in_doubt(f"{listed(texts)} {doubt}", as_no_mark(texts), kept, *singly)


def _some_ballots(cells: Cells) -> NDArray[Any]:
    """The codes of ballots from all over the file."""
    if cells.plan.layout == "row_per_mark":
        return _by_voter(cells, cells.columns.ballot[0], cells.columns.ballot[2])
    codes = cells.codes_of(cells.within_rows(cells.columns.ballot))
    codes = codes.T if cells.plan.layout in BY_COLUMN else codes
    return codes[:, :: min(codes.size // _CELLS_JUDGED, codes.shape[1] // 100) + 1]


def _by_voter(cells: Cells, voter: int, mark: int) -> NDArray[Any]:
    """The lowest marks of the first voters."""
    voters = cells.codes[voter] if cells.asked is None else ballot_of_each_row(cells, voter)[0]
    rows = np.flatnonzero(voters <= voters[: _CELLS_JUDGED // WIDEST_FORM].max())[: 20 * _CELLS_JUDGED]
    rows = rows[np.lexsort((cells.texts.sizes[cells.codes[mark, rows]], voters[rows]))]
    _, starts, ballots = np.unique(voters[rows], return_index=True, return_inverse=True)
    kept = (positions := np.arange(len(rows)) - starts[ballots]) < WIDEST_FORM
    table = np.zeros((positions[kept].max() + 1, len(starts)), cells.codes.dtype)
    table[positions[kept], ballots[kept]] = cells.codes[mark, rows[kept]]
    return table


def _words(cells: Cells) -> list[Proposal]:
    """Of unknown words among the ranks, one may be no mark, and several need an order."""
    texts, uses = cells.texts, cells.uses(cells.marking)
    marks = np.flatnonzero((uses > 0) & texts.is_mark)
    # A word that one voter alone wrote may be that voter's name, and the reader refuses it with its line.
    unknown = np.flatnonzero((texts.kinds == Kind.TEXT) & (uses > 1))
    written = texts.at(unknown[:WIDEST_FORM])
    if len(unknown) == 1 and len(marks) > 1:
        proposals = no_mark_or_not(cells.plan, written, "is no rank, and may mean no mark", "a mark")[:1]
        ranks = texts.at(marks[np.argsort(texts.sizes[marks])][:WIDEST_FORM])
        among = _as_marks([*ranks[: len(ranks) // 2], *written, *ranks[len(ranks) // 2 :]])
        worded = proposals and (texts.kinds[marks] != Kind.NUMBER).all()
        return [*proposals, *in_doubt("it may be a mark", among)] if worded else proposals
    if len(unknown) <= (texts.kinds[marks] == Kind.NUMBER).any():
        return []
    written = texts.where((uses > 0) & (texts.kinds > Kind.FILLER), WIDEST_FORM)
    graded = sorted(written, key=words.grade_of)
    orders = list(permutations(graded)) if len(graded) <= 3 else [tuple(graded), tuple(graded[::-1])]
    if len(graded) > 3 and len(set(map(words.grade_of, graded))) < len(graded):
        choices = texts.at(np.concatenate([marks, unknown])[:WIDEST_FORM])
        remedy = f"set marks to them, best first, and no_mark to any that are none, among: {listed(choices)}"
        raise InputError("the marks are words whose order is not known", None, "marks", choices, remedy)
    return in_doubt("the marks are words whose order is not known", *map(_as_marks, orders))


def _as_marks(order: Sequence[str]) -> Proposal:
    return Proposal({"marks": list(order)}, f"The marks are {listed(order)}, best first.")


def winners_codes(cells: Cells) -> list[Proposal]:
    """Codes for who won a battle, such as 1, X and 2."""
    if cells.plan.layout != "battles" or len(cells.columns.ballot) != 3 or cells.plan.marks:
        return []
    codes = np.flatnonzero((cells.uses(cells.columns.ballot[2:]) > 0) & (cells.texts.kinds > Kind.FILLER))
    if len(codes) not in (2, 3):
        return []
    won = outcomes(cells.texts, cells.codes[:, :_CELLS_JUDGED], cells.body, cells.columns.ballot, cells.plan)
    if np.isin(won, (Won.FIRST, Won.SECOND)).any():
        return []
    orders = permutations(cells.texts.at(codes))
    proposals = (
        Proposal(
            {"marks": list(order)},
            f"{quoted(order[0])} means that the first side won, and {quoted(order[-1])} the second.",
        )
        for order in sorted(orders, key=lambda order: not re.fullmatch(words.DRAW, order[1].lower()))
    )
    return in_doubt("the codes for who won are not known", *proposals)


def _unanswered(cells: Cells) -> list[Proposal]:
    plan = cells.plan
    if plan.best == "highest" or "" in plan.no_mark:
        return []
    below = cells.texts.sizes[(cells.uses(cells.marking) > 0) & (cells.texts.sizes < 0)]
    return evident(no_mark=[*plan.no_mark, f"{below[0]:g}"]) if set(below) in _SEEN_BUT_UNANSWERED else []


def _best(cells: Cells) -> list[Proposal]:
    columns, plan = cells.columns, cells.plan
    if plan.best:
        return []
    if plan.lower_is_better not in ([], ["none"]):
        return [_HIGHEST]
    texts, used = cells.texts, cells.uses(cells.marking) > 0
    worded = texts.where(used & (texts.kinds > Kind.NUMBER), WIDEST_FORM)
    if stated := _best_in_cells(worded):
        return evident(best=stated)
    headers = [cells.body.heading(column) for column in cells.marking[:WIDEST_FORM]]
    asked = [(words.grid_of(header) or [header])[0] for header in headers]
    ends = set(map(words.best_in_header, asked))
    of_scores = all(words.OF_SCORES.search(words_of(text)) for text in asked) or "highest" in ends
    of_ranks = all(words.OF_RANKS.search(words_of(text)) or words.says(text, words.RANK) for text in asked)
    of_ranks = ends == {"lowest"} or (of_ranks and not worded and not re.search(r"=|\d \(", " ".join(asked)))
    if of_scores and ends != {"lowest"} and not (of_ranks and plan.layout == "row_per_mark"):
        return in_doubt("the header speaks of points or scores", _HIGHEST, _LOWEST)
    size = cells.num_rows if plan.layout == "row_per_candidate" else len(columns.ballot)
    size = int(np.count_nonzero(cells.uses(columns.ballot[1:2]))) if plan.layout == "row_per_mark" else size
    numbers, values = texts.sizes[_some_ballots(cells)], texts.sizes[used & texts.is_mark]
    if of_ranks:  # then 0 and -1 may mean no mark, and a candidate may have withdrawn
        numbers, values = np.where(numbers > 0, numbers, np.nan), values[values > 0]
        size = 2 * size + WIDEST_FORM
    if doubt := _unlike_rankings(numbers, values, size):
        ranks = are_rankings(np.where(numbers > 0, numbers, np.nan), ties=False) == 1 and (values < 1).any()
        proposals = (_LOWEST, _HIGHEST) if ranks else (_HIGHEST, _LOWEST)
        return in_doubt(f"{doubt}, so they may be ranks or scores", *proposals)
    return [_LOWEST] if of_ranks else [_FIRST_CHOICE, _HIGHEST]


def _best_in_cells(cells: list[str]) -> str | None:
    if len(ends := set(map(words.best_in_cell, cells)) - {None}) == 1:
        return ends.pop()
    if any(words.OF_SCORES.search(words_of(cell)) for cell in cells):
        return "highest"
    return "lowest" if any(words.ORDINAL_RANK.match(cell.lower()) for cell in cells) else None


def _unlike_rankings(numbers: Numbers, values: Numbers, size: int) -> str:
    """`values` are the distinct numbers of the whole file."""
    if (values < 1).any():
        return "some numbers are below 1"
    if (values % 0.5 > 0).any():  # tied ranks are sometimes averaged to halves
        return "some numbers have fractions"
    if (values > size).any():
        return "some numbers are above the number of candidates"
    smallest, largest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if 2 * np.count_nonzero(smallest < 2) <= np.count_nonzero(smallest > 0) > 0:
        return "few ballots have a 1 among their numbers"
    # Voters tie mostly among those they dislike.
    telling = smallest < largest
    low, high = (int((((numbers == end).sum(axis=0) > 1) & telling).sum()) for end in (smallest, largest))
    piled = telling.sum() >= _FEWEST_TO_JUDGE and 2 * low > telling.sum() and 2 * high < low
    return "ties pile up at the smallest numbers" if piled else ""


def _zero(cells: Cells) -> list[Proposal]:
    """Among ranks, 0 or one negative number may be the first place or no mark."""
    if cells.plan.best != "lowest":
        return []
    values = np.unique(cells.texts.sizes[(cells.uses(cells.marking) > 0) & cells.texts.is_mark])
    measures = cells.plan.layout == "row_per_candidate" and (values > cells.num_rows).any()
    if measures or (values % 0.5 > 0).any() or np.count_nonzero(values < 0) > 1:
        return []
    below = [f"{value:g}" for value in values[values <= 0]]
    proposals = no_mark_or_not(cells.plan, below, "may be the best rank, or no mark", "the best rank")
    if below == ["0"] and proposals:
        numbers = cells.texts.sizes[_some_ballots(cells)]
        once = (np.fmin.reduce(numbers) == 0).all() and not (repeats_in(numbers + 1) == 1).any()
        return proposals[::-1] if once else proposals
    return proposals


def lower_is_better(cells: Cells) -> list[Proposal]:
    body, plan = cells.body, cells.plan
    if plan.layout != "row_per_candidate" or plan.best != "highest" or plan.lower_is_better:
        return []
    if not (costs := [c for c in cells.marking if words.is_cost(body.heading(c))]):
        return []
    names = listed(map(body.name, costs))
    return in_doubt(
        f"under {names} less may be better",
        Proposal({"lower_is_better": body.keys(costs)}, f"Under {names} the lowest is best."),
        Proposal({"lower_is_better": ["none"]}, "That holds for every column."),
    )


RULES = (_words, _unanswered, _best, _zero)  # for ranks or scores that `marks` does not list
