"""Which rows are ballots: not totals, units or notes, and not answers to another question."""

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.sniff.questions import questions_in
from tallytree.elections.formats.table.sniff.sample import FEWEST_TO_JUDGE, WIDEST_FORM, BallotDraft
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import quoted
from tallytree.io import asides
from tallytree.io.body import Body
from tallytree.io.numbers import is_number

_USUAL_ROWS = 1000  # enough to know what a column usually holds


def settle_question_column(body: Body, draft: BallotDraft) -> None:
    """A form's grids settle its questions, whatever its other columns are called."""
    plan, headers = draft.plan, dict(enumerate(body.header.cells[:WIDEST_FORM] if body.header else []))
    if plan.question_column or questions_in(headers):
        return
    for column, header in headers.items():
        has_a_role = header in (plan.count, plan.voter, *plan.columns)
        if has_a_role or not words.says(header, words.QUESTION, words.PERHAPS_QUESTION):
            continue
        cells = body.sample(column)
        if all((is_number(cell) and header.isalpha()) or ";" in cell or ">" in cell for cell in cells):
            continue  # these are ranks or rankings
        # Battles are judged on prompts, which are no contests of their own.
        battles = any(words.says(other, words.WINNER) for other in headers.values())
        if plan.question or len(set(cells)) == 1 or (words.says(header, words.QUESTION) and not battles):
            draft.settle(question_column=body.key(column))
        else:
            text = (
                "All rows were counted together. "
                f"If {quoted(header)} names their contest, set question_column."
            )
            draft.assume("question_column", "none", ["none", body.key(column)], text)
        return


def settle_rows(cells: Cells, draft: BallotDraft) -> bool:
    """Says whether more lines are passed over now."""
    if draft.was_given("skip_lines") or cells.num_rows < 2:
        return False
    (totals, doubtful), units = _totals(cells), _holds_units(cells)
    left_out = asides.asides_by_shape(cells.body, cells.last_rows) | dict.fromkeys(totals, asides.TOTALS)
    kept = dict.fromkeys(doubtful, asides.TOTALS)
    if units is not False and int(cells.lines[0]) not in left_out:
        (left_out if units else kept)[int(cells.lines[0])] = asides.UNITS
    return asides.settle_asides(draft, left_out, kept)


def _totals(cells: Cells) -> tuple[set[int], set[int]]:
    """The lines that hold totals, and those that only have the word.

    A total has a label and no ballot beside it, or numbers that are far above the usual ones.
    """
    codes, texts = cells.codes[:WIDEST_FORM], cells.texts
    top = texts.kinds[codes[:, :_USUAL_ROWS]]
    numeric = (top == Kind.NUMBER).sum(axis=1) > (top >= Kind.NUMBERED).sum(axis=1)
    usual_texts = np.median((top >= Kind.NUMBERED).sum(axis=0))
    sizes = np.where(texts.kinds == Kind.NUMBER, texts.sizes, np.nan)
    usual = [np.median(np.nan_to_num(sizes[column])) for column in codes[numeric, :_USUAL_ROWS]]
    has_total, one_number = texts.matching(asides.HAS_TOTAL), len(usual) == 1 and usual_texts > 0
    # At the end of a large table, the label may stand in a column that is not read.
    last = {row.line for row in cells.last_rows if asides.is_labelled_total(row)}
    if not (
        has_total.any() or one_number or (sizes > max(1.9 * min(usual, default=np.inf), len(usual))).any()
    ):
        return last, set()
    kinds = texts.kinds[codes]
    has_number, num_texts = kinds == Kind.NUMBER, (kinds >= Kind.NUMBERED).sum(axis=0, dtype=np.int8)
    large = np.zeros(cells.num_rows, np.int8)
    for own, column in zip(usual, codes[numeric], strict=True):
        large += (sizes > max(1.9 * own, len(usual)))[column]
    bare = ((num_texts <= 1) | (num_texts < usual_texts)) & has_number.any(axis=0)
    labelled = has_total[codes].any(axis=0) & bare
    suspects = labelled | (2 * large > max(len(usual), 2)) | ((num_texts == 0) & one_number & bare)
    totals = labelled.copy()
    totals[labelled] = texts.matching(asides.SAYS_TOTAL)[codes[:, labelled]].any(axis=0)
    totals[asides.summing_rows(sizes[codes[numeric]], suspects) if suspects.any() else []] = True
    return last.union(cells.lines[totals].tolist()), set(cells.lines[labelled & ~totals].tolist()) - last


def _holds_units(cells: Cells) -> bool | None:
    """Whether the first row is a second header: its words are on no other row, or it alone has no number."""
    codes, texts = cells.codes[:WIDEST_FORM, :_USUAL_ROWS], cells.texts
    kinds, uses = texts.kinds[codes], np.bincount(codes.ravel())
    if not cells.body.header:
        return False
    recurring = [
        column[0]
        for column in codes
        if texts.kinds[column[0]] >= Kind.NUMBERED and 2 * len(set(column)) <= len(column) + 2
    ]
    if cells.num_rows > FEWEST_TO_JUDGE + 1 and len(recurring) > 1 and (uses[recurring] == 1).all():
        return True
    numbers = (kinds == Kind.NUMBER).sum(axis=0)
    of_a_voter = texts.matching(f"{words.TIME}|{words.ADDRESS}")[codes[:, 0]].any()
    return None if numbers[0] == 0 and np.median(numbers[1:]) > 1 and not of_a_voter else False
