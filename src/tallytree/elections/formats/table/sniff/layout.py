"""What a table's rows and columns stand for. Each layout has one rule.

A rule takes the columns that may hold the ballot, and gives those that do, or None where the table is not in
its layout. Where that layout was given, it does its best.
"""

from collections.abc import Callable

from tallytree.elections.ballot_options import Layout
from tallytree.elections.formats.table.plan import BY_COLUMN, count_line
from tallytree.elections.formats.table.sniff.by_column import pairwise, row_per_candidate, row_per_place
from tallytree.elections.formats.table.sniff.long_rows import battles, row_per_mark
from tallytree.elections.formats.table.sniff.places import candidate_per_rank, named_places
from tallytree.elections.formats.table.sniff.questions import Questions, chosen_question, questions_in
from tallytree.elections.formats.table.sniff.ranking_cells import FAINT, ranking_per_cell, separator_of
from tallytree.elections.formats.table.sniff.ranks import rank_per_candidate
from tallytree.elections.formats.table.sniff.sample import WIDEST_FORM, BallotDraft, Sample
from tallytree.errors import quoted
from tallytree.io.body import words_of

Rule = Callable[[Sample, list[int], BallotDraft], list[int] | None]

# In the order in which they are asked.
_OF_A_QUESTION: dict[Layout, Rule] = {
    "ranking_per_cell": ranking_per_cell,
    "rank_per_candidate": rank_per_candidate,
    "candidate_per_rank": candidate_per_rank,
}
_RULES: dict[Layout, Rule] = {
    "row_per_place": row_per_place,
    "battles": battles,
    "row_per_mark": row_per_mark,
    "pairwise": pairwise,
    "row_per_candidate": row_per_candidate,
    **_OF_A_QUESTION,
}


def settle_layout(sample: Sample, draft: BallotDraft) -> list[int]:
    """Settles `layout` and `columns`, and gives those."""
    question = _question(sample, draft)
    if count_line(draft.plan):
        names = len(sample.with_texts(sample.open[1:])) > 1
        draft.settle(layout="row_per_place" if names else "row_per_candidate")
    for layout, rule in (_OF_A_QUESTION if question else _RULES).items():
        # Where a column names or counts the voters, each row is a voter's.
        by_row = sample.given.voter is not None or sample.given.counts is not None
        asked = draft.plan.layout == layout or not (draft.plan.layout or (by_row and layout in BY_COLUMN))
        if asked and (ballot := rule(sample, question or sample.free, draft)):
            draft.settle(layout=layout, columns=sample.body.keys(ballot))
            return sample.given.ballot or ballot
    raise sample.which_columns("no column seems to hold a ballot")


def _question(sample: Sample, draft: BallotDraft) -> list[int] | None:
    """The columns of the question to count, where the table is a form."""
    plan, headers = draft.plan, {column: sample.body.heading(column) for column in sample.free}
    if plan.columns or plan.layout not in (None, *_OF_A_QUESTION):
        if plan.columns and plan.layout in (None, *_OF_A_QUESTION):
            every = {column: sample.body.heading(column) for column in range(sample.body.width)}
            _note_questions(
                questions_in(every) if len(every) <= WIDEST_FORM**2 else {}, sample.given.ballot, draft
            )
        if plan.question and sample.given.question is None:
            _warn_of_another_question(plan.question, sample, draft)
        return None
    questions = {} if plan.layout == "ranking_per_cell" else questions_in(headers)
    if plan.layout in (None, "ranking_per_cell"):
        places = named_places(sample, sample.free)
        loose = set(sample.ends(sample.with_texts(headers))).difference(
            places if len(places) > 1 else (), *questions.values()
        )
        questions |= {
            sample.body.key(c): [c] for c in sorted(loose) if separator_of(sample, c) not in (None, *FAINT)
        }
    chosen = chosen_question(questions, plan.question if sample.given.question is None else None, headers)
    _note_questions(questions, chosen or [], draft)
    return chosen


def _warn_of_another_question(question: str, sample: Sample, draft: BallotDraft) -> None:
    names = [
        name(column) for column in sample.given.ballot for name in (sample.body.heading, sample.body.key)
    ]
    if names and not any(words_of(question) in words_of(name) for name in names):
        draft.findings.warnings.append(
            f"the given columns were counted, and none is headed {quoted(question)}; "
            "leave columns out to count that question"
        )


def _note_questions(questions: Questions, ballot: list[int], draft: BallotDraft) -> None:
    draft.findings.questions = list(questions)
    for name, columns in questions.items():
        if ballot and set(ballot) <= set(columns):
            draft.findings.question = name or None
