"""A plan is the options for reading a table, with none left open.

A sniffer fills it in, and is the only place that guesses. A reader knows nothing but the table and the
plan, so the same options read the file in the same way again.
"""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from tallytree.errors import InputError, listed
from tallytree.io.body import Body
from tallytree.io.reading import MOST_COLUMNS_SHOWN, Column, Findings
from tallytree.options import FileOptions

Plan = TypeVar("Plan", bound=FileOptions)

LEFT_OUT = "left out"


class Draft(Generic[Plan]):
    """A plan while it is filled in. What is settled so far also reaches the reading of a refused file."""

    def __init__(self, options: Plan, findings: Findings) -> None:
        self._options, self.findings = options, findings

    @property
    def plan(self) -> Plan:
        return self._options.model_copy(update=self.findings.plan)

    def was_given(self, option: str) -> bool:
        return option in self.findings.given

    def settle(self, **evident: object) -> None:
        """Fill in what no other reading fits. An option that was given stays as it is."""
        self.findings.plan |= {name: value for name, value in evident.items() if not self.was_given(name)}

    def assume(
        self,
        option: str,
        value: object,
        choices: Iterable[object],
        text: str,
        other: Iterable[int | str] | None = None,
    ) -> None:
        self.findings.assume(option, value, choices, text, other)


def unclear(cause: str, option: str, choices: Iterable[str], line: int | None = None) -> InputError:
    """The refusal of a file of which no reading is clearly the likelier."""
    values = list(choices)
    return InputError(f"{cause}; set {option} to one of: {listed(values)}", line, option, values)


def note_roles(body: Body, used: Mapping[int, str], roles: Mapping[str, str], findings: Findings) -> None:
    """Say which role each column has, and which option gives each role."""
    findings.columns_used = [body.name(column) for column in used]
    findings.columns_left_out = [body.name(column) for column in range(body.width) if column not in used]
    findings.roles = dict(roles)
    findings.columns = [
        Column(name=body.key(column), header=body.heading(column), role=used.get(column, LEFT_OUT))
        for column in range(min(body.width, MOST_COLUMNS_SHOWN))
    ]
