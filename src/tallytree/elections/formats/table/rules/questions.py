"""The questions of a form, told apart by their columns' headers or by a column that names them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain, islice

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.contests import FEW_CONTESTS
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import which_question
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.rules.places import named_places
from tallytree.elections.formats.table.rules.rankings import FAINT, separator_of
from tallytree.elections.formats.table.rules.sample import WIDEST_FORM, Sample
from tallytree.elections.formats.table.words import grid_of, place_of
from tallytree.errors import InputError, quoted, unclear
from tallytree.io.reading import Findings
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table_body import Body, folded, words_of

Questions = dict[str, list[int]]

_PREFIXED = re.compile(r"(Q\d+)_\d+|(.+?)(?: - |: ).+", re.DOTALL)
_MOST_PLACES = 300
_FEW_ROWS = 100_000


def question_column(body: Body, plan: BallotOptions) -> list[Proposal]:
    """A form's grids settle its questions, whatever its other columns are called."""
    headers = dict(enumerate(body.headings[:WIDEST_FORM]))
    if plan.question_column or questions_in(headers):
        return []
    for column, header in headers.items():
        has_a_role = header in (plan.count, plan.voter, *plan.columns)
        if has_a_role or not words.says(header, words.QUESTION, words.PERHAPS_QUESTION):
            continue
        cells = body.sample(column)
        if all((is_number(cell) and header.isalpha()) or ";" in cell or ">" in cell for cell in cells):
            continue  # these are ranks or rankings
        apart = Proposal({"question_column": body.key(column)}, f"{quoted(header)} names each row's contest.")
        together = Proposal({"question_column": "none"}, "All rows are counted together.")
        if plan.question or len(set(cells)) == 1:
            return [apart]
        if any(words.says(other, words.WINNER) for other in headers.values()):
            return [together]  # battles are judged on prompts, which are no contests of their own
        doubt = f"{quoted(header)} may name each row's contest"
        return [apart] if words.says(header, words.QUESTION) else in_doubt(doubt, apart, together)
    return []


def leave_a_few_apart(body: Body, plan: BallotOptions) -> None:
    """A small table's few questions may each be written in another way, so each is read by itself."""
    if (column := Columns.of(body, plan).of_all_questions(plan)) is None:
        return
    questions, num_rows = dict[str, str](), 0
    for own, size in body.map(lambda batch: (batch.column(column).unique(), len(batch)), ragged=True):
        for question in own[: FEW_CONTESTS + 1].to_pylist():
            questions.setdefault(folded(question), question)
        num_rows += size
        if max(len(own), len(questions)) > FEW_CONTESTS or num_rows > _FEW_ROWS or "" in questions:
            return
    raise which_question(None, questions.values())


def form_of(sample: Sample, findings: Findings) -> list[int] | None:
    """The columns of the question to count, where the table is a form. Its questions are noted."""
    plan, body = sample.plan, sample.body
    if plan.layout not in (None, "ranking_per_cell", "rank_per_candidate", "candidate_per_rank"):
        return None
    of_battles = all(sample.saying(sample.open, side) for side in (words.WINNER, words.LOSER))
    if of_battles and not (plan.layout or plan.question):
        return None
    asked = plan.question if sample.given.question is None else None
    searched = range(body.width)[: WIDEST_FORM**2] if plan.columns else sample.free
    headers = {column: body.heading(column) for column in searched}
    questions = {} if plan.layout == "ranking_per_cell" else questions_in(headers)
    if plan.layout in (None, "ranking_per_cell") and not plan.columns:
        places = named_places(sample, sample.free)
        taken = {*(places if len(places) > 1 else ()), *chain(*questions.values())}
        loose = [c for c in sample.ends(sample.with_texts(headers)) if c not in taken]
        rankings = {body.key(c): [c] for c in loose if separator_of(sample, c) not in (None, *FAINT)}
        others = len(sample.with_ranks(headers)) > 1 or len(places) > 1  # which may hold the ballot instead
        questions |= {} if others and len(rankings) == 1 and not (questions or asked) else rankings
    chosen = sample.given.ballot or _chosen(questions, asked, headers)
    findings.questions = list(questions)
    holding = (name for name, columns in questions.items() if chosen and {*chosen} <= {*columns})
    findings.question = next(holding, None) or None
    names = (name(column) for column in sample.given.ballot for name in (body.heading, body.key))
    if asked and plan.columns and not any(words_of(asked) in words_of(name) for name in names):
        cause = f"none of the given columns is headed {quoted(asked)}; leave out columns or question"
        raise InputError(cause, option="question")
    return None if plan.columns else chosen


def questions_in(headers: Mapping[int, str]) -> Questions:
    """The grids, the lists of places beside them, or else several lists of places or of like headers."""
    rows = {column: grid for column, header in headers.items() if (grid := grid_of(header))}
    # A contest with one candidate has a grid of one row.
    firsts = {column for column, (_, row) in rows.items() if place_of(row) == (1, "")}
    grids = _grouped({column: question for column, (question, _) in rows.items()}, firsts)
    others = {c: header for c, header in islice(headers.items(), _MOST_PLACES) if c not in rows}
    places = {column: place for column, header in others.items() if (place := place_of(header))}
    lists = _grouped({column: rest for column, (_, rest) in places.items()})
    if grids:
        return {name or headers[columns[0]]: columns for name, columns in lists.items()} | grids
    if len({place for place, _ in places.values()}) < len(places) and len(lists) > 1 and "" not in lists:
        return lists
    prefixes = _grouped(
        {c: found[1] or found[2] for c, header in others.items() if (found := _PREFIXED.fullmatch(header))}
    )
    return prefixes if len(prefixes) > 1 else {}


def _chosen(questions: Questions, question: str | None, headers: Mapping[int, str]) -> list[int] | None:
    """The columns of the one question to count, or None where the headers show no questions."""
    if question is None:
        if len(questions) > 1:
            raise unclear(f"the file has {len(questions)} questions", "question", questions)
        return next(iter(questions.values()), None)
    wanted = words_of(question)
    found = [name for name in questions if name == question]
    found = found or [name for name in questions if words_of(name) == wanted]
    if len(found := found or [name for name in questions if wanted in words_of(name)]) == 1:
        return questions[found[0]]
    columns = [column for column, header in headers.items() if wanted in words_of(header)]
    if columns and not found and set(columns).isdisjoint(chain(*questions.values())):
        return columns
    cause = f"no single question is named {quoted(question)}"
    if questions:
        raise unclear(cause, "question", questions)
    raise InputError(f"{cause}; leave question out, or set columns instead", option="question")


def _grouped(questions: Mapping[int, str], alone: Collection[int] = ()) -> Questions:
    """The questions that have several columns, or one that may stand `alone`."""
    spellings: dict[str, str] = {}
    groups = defaultdict(list)
    for column, question in questions.items():
        groups[spellings.setdefault(folded(question), question)].append(column)
    return {
        question: columns for question, columns in groups.items() if len(columns) > 1 or columns[0] in alone
    }
