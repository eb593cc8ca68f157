"""The rules that a download of the ballots names, in its title or as JSON, so that an upload counts alike."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qs, urlencode

from tallytree.elections.options import Rules
from tallytree.errors import InputError
from tallytree.io.reading import Findings

_TITLE = "Ballots, merged and sorted"
_WITH_RULES = re.compile(rf'{_TITLE}\. Recount with ([^\s"]++)')


def title_with(rules: Mapping[str, Any]) -> str:
    """The options are written as in an address, which every format can hold."""
    return f"{_TITLE}. Recount with {urlencode(rules, doseq=True)}" if rules else _TITLE


def take_from_title(lines: Iterable[str], findings: Findings) -> None:
    if found := next(filter(None, map(_WITH_RULES.search, lines)), None):
        take({name: own if own[1:] else own[0] for name, own in parse_qs(found[1]).items()}, findings)


def take(written: Mapping[str, Any], findings: Findings) -> None:
    """Earlier releases wrote `stv` for Schulze STV."""
    renamed = {"method": "schulze_stv"} if written.get("method") == "stv" else {}
    try:
        findings.rules = Rules.parse({**written, **renamed}).for_a_recount()
    except InputError as refusal:
        findings.warnings.append(f"the file names its own rules, and none was applied: {refusal.cause}")
