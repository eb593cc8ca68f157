"""The options of a meeting: those that all its contests share, and each one's own."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self, get_origin

from pydantic import Field, model_validator

from tallytree.elections.options import ElectionOptions
from tallytree.errors import InputError, quoted
from tallytree.options import Options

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


class MeetingRules(ElectionOptions):
    """All options of an election job, which counts one contest of its file or all."""

    all_questions: bool = Field(
        False, title="Count all questions", description="Count every contest of the file, each by itself."
    )
    per_question: list[str] = Field(
        [],
        title="Rules of single questions",
        description="With all_questions, an option for one contest, as in Board:seats=3.",
    )

    def shared(self) -> dict[str, Any]:
        """What was given for every contest."""
        return self.model_dump(exclude_unset=True, exclude={"all_questions", "per_question", "title"})

    @model_validator(mode="after")
    def _rules_fit_together(self) -> Self:
        """Where contests have options of their own, each is checked with them."""
        if self.per_question and not self.all_questions:
            remedy = "set all_questions, or leave per_question unset"
            raise InputError("only one contest is counted", option="per_question", remedy=remedy)
        if self.all_questions and self.question:
            raise InputError("all questions are counted, so leave question unset", option="question")
        if not parse_per_question(self.per_question):
            self.check_together()
        return self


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
        for item in _items(option, value)
    ]


def _items(option: str, value: object) -> Iterable[object]:
    """An empty list is written as no value, which means the default. But to `no_mark` that is a text."""
    items = [] if value is None else value if isinstance(value, list | tuple | range) else [value]
    return items if items or option == "no_mark" else [None]
