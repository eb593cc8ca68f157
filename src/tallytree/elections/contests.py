"""The contests of one form: finding them, and giving each its own options."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_origin

from pydantic import Field

from tallytree.elections.options import ElectionOptions
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import OfferedReading
from tallytree.options import Options

Result = TypeVar("Result")
PerQuestion = Mapping[str, Mapping[str, Any]]

# One contest's job does not pass these on to the others.
OF_ONE_CONTEST = frozenset({"question", *ElectionOptions.dependents["question"]})
_SETTING = re.compile(r"(.+?):\s*([a-z_-]+)=(.*)", re.DOTALL)


class MeetingOptions(Options):
    title: str | None = Field(
        None,
        max_length=500,
        title="Title of the meeting",
        description="The meeting's name. By default the file's.",
    )
    per_question: list[str] = Field([], description="An option for one contest, as in Board:seats=3.")


def parse_per_question(settings: Iterable[str]) -> dict[str, dict[str, Any]]:
    """From texts such as `Board:seats=3`. A list repeats its option, and no value means the default."""
    parsed: dict[str, dict[str, Any]] = {}
    for setting in settings:
        if not (found := _SETTING.fullmatch(setting)):
            cause = f"{quoted(setting)} does not name a question and an option; write it as Board:seats=3"
            raise InputError(cause, option="per_question")
        own, option = parsed.setdefault(found[1].strip(), {}), found[2].replace("-", "_")
        field = ElectionOptions.model_fields.get(option)
        is_list = field and get_origin(field.annotation) is list
        if found[3] or option == "no_mark":
            own[option] = [*(own.get(option) or []), found[3]] if is_list else found[3]
        else:
            own[option] = None
    return parsed


def written_per_question(per_question: PerQuestion) -> list[str]:
    return [
        f"{question}:{option}={'' if item is None else item}"
        for question, options in per_question.items()
        for option, value in options.items()
        for item in (value if isinstance(value, list | tuple | range) else [value])
    ]


def count_each(
    count: Callable[[dict[str, Any]], Result],
    questions_of: Callable[[], list[str]],
    shared: Mapping[str, Any],
    per_question: PerQuestion,
    stored: PerQuestion | None = None,
) -> dict[str, Result]:
    """`count` takes one contest's options. `questions_of` reads the file with no question chosen.

    `stored` has a job's own options. `per_question` overrides them, and a refusal's readings leave them out.
    """
    if shared.get("question"):
        raise InputError("all questions are counted, so leave question unset", option="question")
    try:
        questions = questions_of()
    except InputError as refusal:
        if refusal.option != "question" or not refusal.choices:
            raise
        questions = list(refusal.choices)
    if shared.get("columns") and len(questions) != 1:
        raise InputError("all questions are counted, so leave columns unset", option="columns")
    if not questions:
        raise InputError("the file names no questions, so it holds one election; count it as such")
    options = {question: {**shared, "title": None, "question": question} for question in questions}
    for name, own in [*(stored or {}).items(), *per_question.items()]:
        options[_named(name, questions)] |= own
    results = {}
    for question, own in options.items():
        try:
            results[question] = count({option: value for option, value in own.items() if value is not None})
        except InputError as refusal:
            refusal.cause = f"in the question {quoted(question)}, {refusal.cause}"
            if refusal.reading and refusal.reading.plan.get("question") == question:
                refusal.readings = [
                    _of_one_contest(each, question, per_question) for each in refusal.readings
                ]
            raise
    return results


def _named(name: str, questions: list[str]) -> str:
    fits = [name] if name in questions else [each for each in questions if name.casefold() in each.casefold()]
    if len(fits) != 1:
        cause = f"no single question is named {quoted(name)}; the questions are {listed(questions)}"
        raise InputError(cause, option="per_question")
    return fits[0]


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
