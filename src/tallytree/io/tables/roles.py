"""The role that a plan gives to each column of a table."""

from collections.abc import Mapping

from tallytree.io.reading import MOST_COLUMNS_SHOWN, Column, Findings
from tallytree.io.tables.table_body import Body

LEFT_OUT = "left out"


def note_roles(body: Body, used: Mapping[int, str], roles: Mapping[str, str], findings: Findings) -> None:
    """Say which role each column has, and which option gives each role."""
    findings.columns_used = [body.name(column) for column in used]
    findings.columns_left_out = [body.name(column) for column in range(body.width) if column not in used]
    findings.roles = dict(roles)
    findings.columns = [
        Column(name=body.key(column), header=body.shown_heading(column), role=used.get(column, LEFT_OUT))
        for column in range(min(body.width, MOST_COLUMNS_SHOWN))
    ]
