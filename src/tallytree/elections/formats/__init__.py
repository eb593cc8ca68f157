"""Ballot files. Each module here reads one format and registers it."""

from dataclasses import replace

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.fingerprint import fingerprint_of
from tallytree.elections.pairwise import Pairwise
from tallytree.io.reading import Findings
from tallytree.io.registry import Registry
from tallytree.io.source import File, Source

REGISTRY: Registry[Ballots | Pairwise, BallotOptions] = Registry(__name__)

_FOR_ANY_FORMAT = {"format", "filename", "encoding"}
# The further options that each format and each layout of a table takes.
_FOR_TABLES = {"header", "delimiter", "sheet", "decimal", "layout"}
_FOR_BALLOT_TABLES = {*_FOR_TABLES, "columns", "count", "question"}
_TAKEN = {
    "lines": {"header"},
    "npy": {"layout"},
    "clear-ballot": {"delimiter", "sheet", "question"},
    "pairwise": _FOR_TABLES,
    "candidate_per_rank": _FOR_BALLOT_TABLES,
    "ranking_per_cell": _FOR_BALLOT_TABLES,
    "rank_per_candidate": {*_FOR_BALLOT_TABLES, "best"},
    "row_per_mark": {*_FOR_BALLOT_TABLES, "best"},
}


def read_ballots(file: File, **options: object) -> Ballots | Pairwise:
    """Read an election from a path or a binary file. The keywords are those of `BallotOptions`."""
    given = BallotOptions.parse(options)
    source = Source(file, given)
    election = REGISTRY.read(source, given)
    _warn_of_unused(given, source.findings)
    warnings = (*source.findings.warnings, *election.warnings)
    reading = source.findings.reading()
    return replace(election, reading=reading, warnings=warnings, fingerprint=fingerprint_of(source))


def _warn_of_unused(given: BallotOptions, findings: Findings) -> None:
    form = (findings.format == "table" and findings.layout) or findings.format
    for option in given.model_dump(exclude_defaults=True):
        if option not in _FOR_ANY_FORMAT and option not in _TAKEN.get(form, ()):
            findings.warnings.append(f"the option {option} had no effect, since the file was read as {form}")
