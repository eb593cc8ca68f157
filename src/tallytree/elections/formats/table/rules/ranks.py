"""The rules of `rank_per_candidate`. Candidates' columns hold small numbers, alike from column to column."""

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.rules.by_column import likeness_across
from tallytree.elections.formats.table.rules.places import (
    BARE_NUMBERS,
    has_bare_numbers,
    header_numbers,
    named_places,
)
from tallytree.elections.formats.table.rules.sample import (
    FEWEST_TO_JUDGE,
    WIDEST_FORM,
    Numbers,
    Sample,
    are_rankings,
    likeness,
    repeats_in,
)
from tallytree.elections.formats.table.texts import Kind
from tallytree.io.sniff.decision import Proposal, in_doubt

_NO_CANDIDATE = (words.VOTER, words.IDENTIFIER, words.TRAIT, words.COUNT, words.AMOUNT)
_MOST_WORDS_AMONG_RANKS = 3
_SPREAD_OF_SCORES = 10  # times the usual largest score, past which a column measures something else
_UNLIKELY = 0.05  # the chance that a candidate ties as often, below which a column stands apart


def fits(sample: Sample) -> list[Proposal]:
    columns = sample.pool
    places = named_places(sample, columns)
    ranked, texts = sample.with_ranks(columns), sample.with_texts(columns)
    if sample.marks_in_words:
        return [Proposal({}, fallback=not sample.form)]
    if len(ranked) < 2 and texts:
        # Words may be marks where ballots repeat several, have too few to go round, or have a number in each.
        shared, in_grid = sample.sharing(texts), bool(words.grid_of(sample.body.heading(texts[0])))
        may_be_places = places or not sample.body.header or 1 in header_numbers(sample, shared).values()
        if may_be_places or len(shared) < 2:
            return []
        repeated = np.count_nonzero(np.unique(repeats_in(sample.names[shared])))
        numbered = (sample.kinds[shared] != Kind.TEXT).all() and sample.distinct(*shared) <= len(columns)
        if in_grid or repeated > 1 or numbered or sample.distinct(*shared) <= len(shared) + bool(repeated):
            doubt = "" if in_grid and repeated else "the words may be marks, or candidates"
            return [Proposal({}, doubt=doubt)]
        return []
    if has_bare_numbers(sample):
        numbers = len(ranked) > len(texts) and not places.keys() & texts
        return [Proposal({}, doubt=BARE_NUMBERS)] if numbers else []
    if len(places) > 1 and not (sample.plan.best and not places.keys() & texts):
        return []
    unexplained = len(sample.sharing(texts)) > 1 or len(sample.saying(ranked, words.NUMBERED_VOTER)) > 1
    too_few = len(ranked) - len(sample.saying(ranked, words.VOTER)) < 2
    if too_few or unexplained or likeness_across(sample, ranked) < 1:
        return [Proposal({}, fallback=True)]
    # The rows are rankings. If the columns are none, the rows are the voters.
    return [Proposal({}, convention=likeness(sample.numbers[ranked].T) < 1)]


def candidates(sample: Sample) -> list[Proposal]:
    if sample.given.ballot:
        return []
    body, columns = sample.body, sample.pool
    if all(words.grid_of(body.heading(column)) for column in columns):
        numeric = sample.ends(sample.with_ranks(sample.free))
        beside = [c for c in numeric if not words.grid_of(body.heading(c))]
        missing = [
            c for c in beside if (sample.numbers[c] < _last_ranks(sample.numbers[[c, *columns]])).any()
        ]
        return sample.with_and_without(sorted([*columns, *missing]), missing, "candidates")
    ranked, texts = sample.with_ranks(columns), sample.with_texts(columns)
    if len(ranked) < 2 and len(texts) > 1:
        worded = sample.sharing(texts)
    else:
        worded = [column for column in texts if _has_slips(sample, column)]
    has_marks = np.count_nonzero(sample.names, axis=1)
    empty = [c for c in columns if not has_marks[c] and not body.heading(c).endswith("?")]
    marked, doubted = sorted({*ranked, *worded}), list[int]()
    last = _last_ranks(sample.numbers[marked]) if marked else 0
    for column in sample.ends(ranked) if len(marked) > 1 else ():
        if (sample.numbers[column] < last).any():  # the others are no rankings without it
            continue
        rest = [other for other in marked if other != column and other not in doubted]
        if rest and (verdict := _is_candidate(sample, column, rest)) is None:
            doubted.append(column)
        elif rest and not verdict:
            marked.remove(column)
            last = _last_ranks(sample.numbers[marked])
    late, unmarked = _further_down(sample, empty)
    ballot = sorted([*marked, *late, *unmarked])
    if body.width > 1 and (len(ballot) < 2 or (len(ranked) == 1 and sample.saying(ranked, words.IDENTIFIER))):
        raise sample.which_columns("no two columns hold ranks")
    first = min((column for column in marked if column not in doubted), default=0)
    doubted += [column for column in unmarked if column < first]
    undoubted = [column for column in ballot if column not in doubted]
    if halves := _two_questions(sample, ballot) or _two_questions(sample, undoubted):
        proposals = (sample.as_ballot(some, "candidates") for some in (*halves, ballot))
        return in_doubt(f"another question may start at {sample.named(halves[1][:1])}", *proposals)
    if doubted or not unmarked:
        return sample.with_and_without(ballot, sorted(doubted), "candidates")
    text = f"No ballot marks {sample.named(unmarked)}, and each such column is a candidate."
    without = sample.as_ballot([column for column in ballot if column not in unmarked], "candidates")
    return [Proposal({"columns": body.keys(ballot)}, text, convention=True), without]


def _further_down(sample: Sample, empty: list[int]) -> tuple[list[int], list[int]]:
    """Of columns that are empty at the top, those that have marks below, and those that hold nothing."""
    if sample.body.table.is_short or not empty:
        return [], empty
    if sample.body.width > WIDEST_FORM:
        return empty, []
    cells = Cells(sample.body, sample.plan, sample.given._replace(ballot=empty, voter=None))
    is_text = (cells.texts.kinds > Kind.FILLER) & ~cells.texts.is_mark
    found = {column: cells.uses([column]) @ np.array([cells.texts.is_mark, is_text]).T for column in empty}
    return [c for c in empty if found[c][0] >= max(found[c][1], 1)], [c for c in empty if not found[c].any()]


def _has_slips(sample: Sample, column: int) -> bool:
    """A few stray words, or digits that are no number, do not hide a candidate. The reader refuses them."""
    strays = np.unique(sample.codes[column][sample.kinds[column] >= Kind.NUMBERED])
    return bool(sample.num_ranks[column] and len(strays) <= _MOST_WORDS_AMONG_RANKS) or (
        bool(sample.body.heading(column)) and sample[column].holds(r"^\d[\d :=/?*]{1,4}$")
    )


def _is_candidate(sample: Sample, column: int, rest: list[int]) -> bool | None:
    """None is a doubt. A word in the header raises one, and the numbers must then bear it out."""
    own, others, size = sample.numbers[column], sample.numbers[rest], len(rest) + 1
    header, marked = sample.body.heading(column), own[~np.isnan(own)]
    patterns = _NO_CANDIDATE if sample.plan.count else (*_NO_CANDIDATE, words.WEIGHT, words.SHARE)
    unheaded = bool(sample.body.header) and not header
    suspect = unheaded or header.endswith("?") or bool(sample.saying([column], *patterns))
    outer = not rest[0] < column < rest[-1]
    serial = outer and sample.numbers_the_rows(column)
    if serial and (unheaded or sample.num_rows > (2 if suspect else 2 * size)):
        return False
    is_share = (marked % 1).any() and not np.nan_to_num(others % 1).any() and are_rankings(others) == 1
    if is_share and sample.plan.best != "highest":
        return False if suspect else None
    largest = np.sort(np.fmax.reduce(others, axis=1, initial=0))
    usual = largest[1 if len(largest) == 2 else (len(largest) - 1) // 2]  # of two, both must be candidates
    scores = sample.plan.best == "highest" or usual > size
    out_of_scale = _SPREAD_OF_SCORES * (usual + 1) if scores else 2 * usual
    if np.mean(marked > max(size, out_of_scale)) > 0.5:
        return None if scores and not suspect else False
    has_own_ranks = np.count_nonzero((own <= size) & ~(others == own).any(axis=0)) >= 0.8 * len(marked)
    apart = sample.plan.best != "highest" and not has_own_ranks and _stands_apart(own, others)
    if suspect or (serial and sample.num_rows > size):
        return False if apart and suspect else None
    enough = len(rest) > 2 and sample.num_rows >= 2 * FEWEST_TO_JUDGE
    strict = enough and are_rankings(others, ties=False) == 1
    return None if apart and (outer or strict) else True


def _last_ranks(numbers: Numbers) -> Numbers | float:
    """Each ballot's last rank, if all are strict rankings."""
    return np.fmax.reduce(numbers) if are_rankings(numbers, ties=False) == 1 else -np.inf


def _stands_apart(own: Numbers, others: Numbers) -> bool:
    """A candidate who is not last has a rank alone now and then, and so leaves a gap among the others."""
    if min(others.shape) < 2 or (without := are_rankings(others)) < 0.95:
        return False
    tied = np.count_nonzero(np.nan_to_num(repeats_in(others))) / max(int(np.isfinite(others).sum()), 1)
    above_last = np.count_nonzero(own < np.fmax.reduce(others))
    spoils = without == 1 and are_rankings(np.vstack([own, others])) < 1
    return bool(spoils or (above_last > 1 and min(2 * tied, 1) ** above_last < _UNLIKELY))


def _two_questions(sample: Sample, ballot: list[int]) -> list[list[int]]:
    if sample.num_rows < FEWEST_TO_JUDGE or len(ballot) > WIDEST_FORM:
        return []
    numbers = sample.numbers[ballot]
    for cut in range(2, len(ballot) - 1):
        halves = numbers[:cut], numbers[cut:]
        both = np.logical_and(*((half == 1).any(axis=0) for half in halves)).mean() > 0.5
        if both and all(are_rankings(half, ties=False) >= 0.95 for half in halves):
            return [ballot[:cut], ballot[cut:]]
    return []
