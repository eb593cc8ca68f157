"""The readings that a refusal offers. Each is tried on the top of the file, which may veto it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tallytree.errors import InputError, LimitError
from tallytree.io.reading import MOST_READINGS, Example, OfferedReading
from tallytree.io.sniff.decision import Proposal, Question
from tallytree.io.tables.table import Batch, Table
from tallytree.options import FileOptions

_MOST_TRIES = 80
_MOST_QUESTIONS_IN_ONE = 4
_MOST_CHOICES = 12  # more are a list to look through, and no readings
_ROWS_TRIED = 5000
# No single choice is a whole answer for these.
_NOT_OFFERED = ("skip_lines", "columns", "coordinates", "marks", "no_mark", "encoding", "source", "target")


@dataclass
class Trials:
    attempt: Callable[[Proposal], list[Example]]  # reads the top of the file with these options added
    model: type[FileOptions]
    vetoes: list[InputError] = field(default_factory=list)
    tries: int = 0

    def readings(
        self, proposals: Sequence[Proposal], so_far: Proposal | None = None, depth: int = 1
    ) -> list[OfferedReading]:
        """Whole readings where there is room. Others are left for a second question."""
        groups: list[tuple[Proposal, list[OfferedReading]]] = []
        for proposal in proposals:
            whole = _joined(so_far, proposal) if so_far else proposal
            if len(groups) < MOST_READINGS and (own := self._followed(whole, depth)):
                groups.append((whole, own))
        room = MOST_READINGS - len(groups)
        for whole, own in groups:
            if len(own) - 1 > room:
                own[:] = [_offered(whole, own[0].examples)]
            room -= len(own) - 1
        distinct: dict[str, OfferedReading] = {}
        for reading in (reading for _, own in groups for reading in own):
            distinct.setdefault(_effect(reading.options), reading)
        return list(distinct.values())

    def proposals_in(self, refusal: InputError) -> Sequence[Proposal]:
        if isinstance(refusal, Question):
            return refusal.proposals
        option, choices = refusal.option or "", refusal.choices
        too_many = len(choices) > _MOST_CHOICES and option != "question"
        if option not in self.model.model_fields or option in _NOT_OFFERED or too_many:
            return []
        is_flag = self.model.model_fields[option].annotation in (bool, bool | None)
        values = (choice == "true" if is_flag else choice for choice in choices)
        return [Proposal({option: value}, self._sentence(option, value)) for value in values]

    def _followed(self, proposal: Proposal, depth: int) -> list[OfferedReading]:
        self.tries += 1
        try:
            return [_offered(proposal, self.attempt(proposal))]
        except InputError as refusal:
            further = [each for each in self.proposals_in(refusal) if _adds(each, proposal)]
            if further and depth < _MOST_QUESTIONS_IN_ONE and self.tries < _MOST_TRIES:
                return self.readings(further, proposal, depth + 1)
            # A contest may start below the rows that are tried, and the order of marks is the user's to give.
            if further or refusal.option in ("question", "marks"):
                return [_offered(proposal, [])]
            if not proposal.private or isinstance(refusal, LimitError):
                self.vetoes.append(refusal)
            return []

    def _sentence(self, option: str, value: object) -> str:
        described = self.model.model_fields[option]
        labels: Any = described.json_schema_extra or {}
        label = labels.get("x-labels", {}).get(str(value).lower(), value)
        return f"{described.title or option.capitalize()}: {label}."


def _adds(further: Proposal, so_far: Proposal) -> bool:
    """Whether it answers a new question. To take back an answer would offer a reading twice."""
    taken = so_far.options
    changed = [o for o, value in further.options.items() if taken.get(o) != value]
    return bool(changed) and all(o not in taken or isinstance(taken[o], list) for o in changed)


def _effect(options: dict[str, Any]) -> str:
    """Two questions may lead to leaving out the same lines."""
    lines = sorted(line for line in options.get("skip_lines", ()) if line != "none")
    return repr(sorted({**options, "skip_lines": lines}.items()))


def _joined(first: Proposal, second: Proposal) -> Proposal:
    text = f"{first.text} {second.text[:1].upper()}{second.text[1:]}".strip()
    return Proposal({**first.options, **second.options}, text, private=first.private or second.private)


def _offered(proposal: Proposal, examples: list[Example]) -> OfferedReading:
    options = {option: value for option, value in proposal.options.items() if value is not None}
    return OfferedReading(
        text=proposal.text[:1].upper() + proposal.text[1:], options=options, examples=examples
    )


class FirstRows(Table):
    """As much of a table as a trial reads. A matrix is read whole."""

    def __init__(self, whole: Table) -> None:
        self._whole, self.delimiter, self.headed = whole, whole.delimiter, whole.headed
        self.skipped, self.unread = whole.skipped, whole.unread
        self.comments, self.commented_header = whole.comments, whole.commented_header

    @cached_property
    def _first(self) -> list[Batch]:
        batches, height, most = [], 0, _ROWS_TRIED
        for batch in self._whole.without([]).batches():
            most = max(most, 2 * batch.width)
            batches.append(batch.where(np.arange(len(batch)) < most - height))
            if (height := height + len(batch)) >= most:
                break
        return batches

    def _batches(self) -> Iterator[Batch]:
        return iter(self._first)
