"""The one place that chooses among readings, or asks.

A plan is the options for reading a table, with none left open. A reader knows nothing but the table and the
plan, so the same options read the file in the same way again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import MOST_READINGS, Findings
from tallytree.options import FileOptions

Plan = TypeVar("Plan", bound=FileOptions)

# A rule may add to these lists, or reorder them, although they were given.
_OPEN_ENDED = ("skip_lines", "no_mark", "coordinates")


@dataclass(frozen=True)
class Proposal:
    options: Mapping[str, Any]
    text: str = ""  # what the options say, as a sentence
    doubt: str = ""  # what it leaves unexplained; then only the user can choose it
    unmended: bool = False  # the doubt says how to mend the file, and the options read it as it is
    line: int | None = None  # at which the doubt arises
    convention: bool = False  # it holds against the proposals that follow it
    fallback: bool = False  # it holds only if there is no other
    private: bool = False  # under it, or under a rival, the names in the table may be voters'


class Question(InputError):
    """The refusal of a file that has several readings, or one in doubt."""

    proposals: Sequence[Proposal] = ()


def evident(**options: object) -> list[Proposal]:
    return [Proposal(options)]


def in_doubt(doubt: str, *proposals: Proposal, line: int | None = None) -> list[Proposal]:
    """Proposals that the user must choose from, likeliest first."""
    return [replace(proposal, doubt=doubt, line=line) for proposal in proposals]


def decide(proposals: Iterable[Proposal], plan: Plan, findings: Findings) -> Plan:
    """The plan, with the one proposal that leaves no doubt. What the user gave stays as it is."""
    distinct: dict[str, Proposal] = {}
    for each in proposals:
        options = {o: v for o, v in each.options.items() if o not in findings.given or o in _OPEN_ENDED}
        distinct.setdefault(repr(options), replace(each, options=options))
    rivals = list(distinct.values())
    if not all(each.options for each in rivals) or not rivals:
        return plan.model_copy(update=findings.plan)
    clear = [each for each in rivals if not each.doubt and not (each.fallback and len(rivals) > 1)]
    if not clear or (len(clear) > 1 and not clear[0].convention):
        findings.anonymous |= all(each.private for each in rivals)
        # The columns mean what they do under this layout, and alone they might suggest another.
        layout = (
            {"layout": findings.plan["layout"]} if "layout" in findings.plan.keys() - findings.given else {}
        )
        ordered = [*clear, *(each for each in rivals if each not in clear)]
        raise question(
            [replace(p, options={**p.options, **layout}) if "columns" in p.options else p for p in ordered]
        )
    taken = clear[0]
    if taken.convention and len(rivals) > 1:
        rivals = [taken, *(each for each in rivals if each is not taken)]
        option, choices = _at_issue(rivals)
        other = rivals[1].options.get(option)
        findings.assume(
            option, taken.options[option], choices, taken.text, other if isinstance(other, list) else None
        )
    findings.plan |= taken.options
    return plan.model_copy(update=findings.plan)


def question(proposals: Sequence[Proposal]) -> Question:
    option, choices = _at_issue(proposals)
    values = [each.options[option] for each in proposals if each.options.get(option) is not None]
    shown = (f"[{listed(v)}]" if isinstance(v, list) else quoted(_written(v)) for v in values[:MOST_READINGS])
    doubted = next((each for each in proposals if each.doubt), None)
    cause = doubted.doubt if doubted else "the file can be read in more than one way"
    remedy = f"set {option} to {' or '.join(dict.fromkeys(shown))}"
    if doubted and doubted.unmended:
        cause += ", or else say how to read the file"
    asked = Question(cause, proposals[0].line, option, choices, remedy)
    asked.proposals = proposals
    return asked


def _at_issue(proposals: Sequence[Proposal]) -> tuple[str, list[str]]:
    """The first option in which they differ, and its values or, for a list, its items."""
    first = proposals[0].options
    differing = (o for o in first if any(each.options.get(o) != first[o] for each in proposals))
    option = next(differing, next(iter(first)))
    values = [each.options[option] for each in proposals if each.options.get(option) is not None]
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return option, list(dict.fromkeys(map(_written, items)))


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
