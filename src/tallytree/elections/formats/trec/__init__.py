"""TREC runs, any number joined in one file: a line is `query Q0 document rank score run`.

A query is a contest among its own documents, and each run that answers it is a voter.
"""

import re
from itertools import islice

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats import REGISTRY
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.queries import deferred

_SAMPLE_LINES = 200
_NUMBER = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf(?:inity)?)"
_LINE = re.compile(rf"(\S+)\s+(\S+)\s+\S+\s+{_NUMBER}\s+{_NUMBER}\s+(\S+)", re.IGNORECASE)
# With a field too few or too many, or a score that is no number, it is still a run, and is refused as one.
_MARKED = re.compile(r"\S+\s+[Qq]0(\s+\S+){3}")


def recognise(source: Source, options: BallotOptions) -> Match:
    """The second field is `Q0`. Some programs write 0, and then only the shape speaks for the format."""
    if options.layout or options.columns:
        return Match.NO
    lines = [line for line in islice(source.head_lines(), _SAMPLE_LINES) if not line.startswith("#")]
    if 2 * sum(bool(_MARKED.match(line)) for line in lines) >= len(lines) > 0:
        return Match.KEYWORD
    if source.suffix == ".trec":
        return Match.SUFFIX
    found = filter(None, map(_LINE.fullmatch, lines))
    named = [m for m in found if m[2] in ("0", "1") and not re.fullmatch(_NUMBER, m[3], re.IGNORECASE)]
    are_lists = len({m[2] for m in named}) == 1 and 2 * len({(m[1], m[3]) for m in named}) <= len(named)
    return Match.FITS if are_lists and len(named) == len(lines) else Match.NO


REGISTRY.register(Format("trec", recognise, deferred(f"{__name__}.read:read")))
