"""A whole election job, from file to result, as the workers and the command line run it."""

from tallytree.elections.api import count_election
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import election_in, read_ballots
from tallytree.elections.options import ElectionOptions
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.result import ElectionResult
from tallytree.io.source import File, Source
from tallytree.progress import stage


def read_election(file: File, options: ElectionOptions, timings: dict[str, float]) -> Ballots | Pairwise:
    """Without the file's hash, since a job keeps its upload and can hash that if a report needs it."""
    given = BallotOptions.part_of(options)
    with stage("read", timings):
        source = Source(file, given)
        source.name = given.filename  # the stored upload's own name means nothing
        return election_in(source, given)


def run_election(file: File, options: ElectionOptions) -> ElectionResult:
    timings: dict[str, float] = {}
    with stage("read", timings):
        election = read_ballots(file, **BallotOptions.part_of(options).model_dump())
    return count_election(election, options, timings)
