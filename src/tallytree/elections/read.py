"""From a file to its ballots, by whichever of the formats it is in."""

from collections.abc import Set
from copy import copy
from typing import Any, TypeVar, Unpack

from tallytree.elections.ballot_options import OF_RANKS, BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.fingerprint import hashing
from tallytree.elections.formats import REGISTRY
from tallytree.elections.origin import Origin
from tallytree.elections.pairwise import Pairwise
from tallytree.io.reading import Findings
from tallytree.io.source import File, Source
from tallytree.keywords import BallotKeywords
from tallytree.options import lists_options

Content = TypeVar("Content", bound=Ballots | Pairwise | Contests)

_FOR_ANY_FORMAT = {"format", "filename", "encoding", "strict"}
_FOR_OTHER_FORMATS: dict[str, Set[str]] = {
    "lines": {"header", "count", "decimal", *OF_RANKS},
    "blt": {"decimal", *OF_RANKS},
    **dict.fromkeys(("preflib", "abif", "json"), frozenset(OF_RANKS)),
    "npy": {"layout"},
    "trec": {"question", "best"},
    "clear-ballot": {"delimiter", "comment", "skip_lines", "sheet", "question", *OF_RANKS},
}


@lists_options(BallotOptions)
def read_ballots(file: File | Any, **options: Unpack[BallotKeywords]) -> Ballots | Pairwise:
    """Read an election. Its format and layout are recognised from the content.

    Args:
        file: A path, a binary file, or a pandas, Polars or Arrow table.
        **options: How to read it, where that is ambiguous. Most files need none.

    Returns:
        `Ballots`, or `Pairwise` for head-to-head counts. Their `reading` says what was assumed.

    Raises:
        InputError: The file cannot be read, or needs an option.

    >>> tt.read_ballots("examples/lunch.txt")
    <Ballots: 25 voters, 4 candidates>
    >>> tt.read_ballots("examples/annual_meeting.csv", question="Chair", best="lowest").candidates
    ('Okafor', 'Brandt', 'Silva')
    """
    given = BallotOptions.parse(options)
    source = Source(file, given)
    if source.is_frame:
        return election_in(source, given)
    with hashing(source) as fingerprint:
        election = election_in(source, given)
    return _with(election, origin=election.origin._replace(fingerprint=fingerprint))


def election_in(source: Source, options: BallotOptions) -> Ballots | Pairwise:
    """As `read_ballots`, without the file's hash."""
    election = content_of(source, options)
    assert not isinstance(election, Contests)
    return election


def content_of(source: Source, options: BallotOptions) -> Ballots | Pairwise | Contests:
    """Only `EveryQuestion` can give `Contests`."""
    election = REGISTRY.read(source, options)
    findings = source.findings
    _warn_of_unused(options, findings)
    warnings = (*findings.warnings, *election.warnings)
    origin = Origin(source.name, findings.question, tuple(findings.questions))
    return _with(election, reading=findings.reading(), warnings=warnings, origin=origin)


def _with(election: Content, **facts: Any) -> Content:
    """`replace` would check every name again, and turn a log of battles into marks."""
    vars(changed := copy(election)).update(facts)
    return changed


def _warn_of_unused(given: BallotOptions, findings: Findings) -> None:
    from tallytree.elections.formats.table.layouts import options_of  # arrays need no reader loaded

    form = (findings.format == "table" and findings.layout) or findings.format
    taken = options_of(form) if findings.format == "table" else _FOR_OTHER_FORMATS.get(form, set())
    for option, value in given.model_dump(exclude_defaults=True).items():
        if option not in _FOR_ANY_FORMAT | taken and value != "none":
            findings.warnings.append(f"the option {option} had no effect, since the file was read as {form}")
            findings.plan.pop(option, None)
