"""From a file to its contests, each with its ballots and its options."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from tallytree.elections.ballot_options import BallotOptions, EveryQuestion
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.fingerprint import hashing
from tallytree.elections.meeting_options import (
    MeetingRules,
    PerQuestion,
    parse_per_question,
    written_per_question,
)
from tallytree.elections.options import ElectionOptions
from tallytree.elections.origin import Origin
from tallytree.elections.read import content_of, election_in
from tallytree.elections.result import RECOUNTED_CANDIDATES
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import OfferedReading
from tallytree.io.source import File, Source
from tallytree.progress import advance, stage

_SECONDS_PER_READING = 0.02  # of a small file


@dataclass(frozen=True, eq=False)
class Agenda:
    """Contests are known by their position in `questions`, which is the file's order."""

    options: MeetingRules
    questions: Sequence[str]
    origin: Origin
    together: Contests | None  # where one reading gives all contests
    apart: Mapping[int, Ballots]  # those that were read by themselves
    own_options: Mapping[int, Mapping[str, Any]]

    @property
    def is_large(self) -> bool:
        """Whether trying the other rules for each contest would take far longer than the count."""
        return self.together is not None and int(self.together.first_candidates[-1]) > RECOUNTED_CANDIDATES

    def ballots(self, contest: int) -> Ballots:
        if self.together is None or contest in self.apart:
            return self.apart[contest]
        return self.together.ballots(contest)

    def options_of(self, contest: int) -> ElectionOptions:
        given = self.options.shared() | {"question": self.questions[contest]}
        given |= self.own_options.get(contest, {})
        return ElectionOptions.parse({option: value for option, value in given.items() if value is not None})


def read_agenda(
    file: File | Any,
    options: MeetingRules,
    timings: dict[str, float],
    *,
    is_upload: bool = False,
    stored: PerQuestion | None = None,
    expect: Callable[[float], None] = lambda seconds: None,
) -> Agenda:
    """An upload is not hashed, since its job keeps it, and its name on the disk means nothing.

    `stored` has a job's own options. `per_question` overrides them, and a refusal's readings leave them out.
    `expect` is told how many seconds it takes to read the contests that need a reading of their own.
    """
    with stage("read", timings):
        source = Source(file, given := EveryQuestion.part_of(options))
        source.name = given.filename if is_upload else source.name
        with nullcontext() if is_upload or source.is_frame else hashing(source) as fingerprint:
            together, questions = _contests_in(source, given)
        origin = Origin(source.name, fingerprint=fingerprint)
        per_question = parse_per_question(options.per_question)
        own = _by_contest([*(stored or {}).items(), *per_question.items()], questions)
        apart: dict[int, Ballots] = {}
        agenda = Agenda(options, questions, origin, together and replace(together, origin=origin), apart, own)
        read_otherwise = [at for at in sorted(own) if own[at].keys() & BallotOptions.model_fields.keys()]
        alone = read_otherwise if together else range(len(questions))
        expect(len(alone) * _SECONDS_PER_READING)
        for contest in alone:
            advance(len(apart) / len(alone))
            with in_question(questions[contest], per_question):
                reading = BallotOptions.part_of(agenda.options_of(contest))
                again = Source(pa.BufferReader(source.packed) if hasattr(file, "read") else file, reading)
                again.name = source.name
                if not isinstance(ballots := election_in(again, reading), Ballots):
                    raise InputError("a pairwise matrix is one election; count it as such", option="layout")
                apart[contest] = replace(ballots, origin=ballots.origin._replace(fingerprint=fingerprint))
    return agenda


def _contests_in(source: Source, options: EveryQuestion) -> tuple[Contests | None, Sequence[str]]:
    try:
        content = content_of(source, options)
    except InputError as refusal:
        if refusal.option != "question" or not refusal.choices:
            raise
        questions = refusal.choices
    else:
        if isinstance(content, Contests):
            return content, content.questions
        questions = content.origin.questions
    if options.columns and len(questions) != 1 and not options.question_column:
        raise InputError("all questions are counted, so leave columns unset", option="columns")
    if not questions:
        raise InputError("the file names no questions, so it holds one election; count it as such")
    return None, questions


def _by_contest(
    settings: list[tuple[str, Mapping[str, Any]]], questions: Sequence[str]
) -> dict[int, dict[str, Any]]:
    positions = {question: at for at, question in enumerate(questions)} if settings else {}
    own: dict[int, dict[str, Any]] = {}
    for name, options in settings:
        own.setdefault(positions[named_question(name, positions)], {}).update(options)
    return own


def named_question(name: str, questions: Collection[str], option: str = "per_question") -> str:
    """A part of the question is enough, where no other has it."""
    fits = [name] if name in questions else [each for each in questions if name.casefold() in each.casefold()]
    if len(fits) != 1:
        cause = f"no single question is named {quoted(name)}; the questions are {listed(questions)}"
        raise InputError(cause, option=option)
    return fits[0]


@contextmanager
def in_question(question: str, per_question: PerQuestion | None = None) -> Iterator[None]:
    """A refusal inside the block names the question, and its readings are for that question alone."""
    try:
        yield
    except InputError as refusal:
        refusal.cause = f"in the question {quoted(question)}, {refusal.cause}"
        if refusal.reading and refusal.reading.plan.get("question") == question:
            refusal.readings = [_of_one_contest(r, question, per_question or {}) for r in refusal.readings]
        raise


def contest_of(refusal: InputError) -> object:
    """The question that a refusal's readings are for, or None where they are for the whole file."""
    of_one = any("per_question" in offered.options for offered in refusal.readings)
    return refusal.reading.plan["question"] if refusal.reading and of_one else None


def _of_one_contest(offered: OfferedReading, question: str, given: PerQuestion) -> OfferedReading:
    """The reading as a value for `per_question`, which keeps the `given` settings."""
    settings = dict(given)
    # It goes last, since a part of the question's name may stand for the same contest.
    settings[question] = {**settings.pop(question, {}), **offered.options}
    text = f"In the question {quoted(question)} only: {offered.text}"
    options = {"per_question": written_per_question(settings)}
    return offered.model_copy(update={"text": text, "options": options})
