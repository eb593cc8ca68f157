"""A whole election job, from file to result, as the workers and the command line run it."""

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.counting import count_election
from tallytree.elections.formats import read_ballots
from tallytree.elections.options import ElectionOptions
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.result import ElectionResult
from tallytree.io.source import File
from tallytree.progress import stage


def read_election(file: File, options: ElectionOptions, timings: dict[str, float]) -> Ballots | Pairwise:
    with stage("read", timings):
        return read_ballots(file, **BallotOptions.part_of(options).model_dump())


def run_election(file: File, options: ElectionOptions) -> ElectionResult:
    timings: dict[str, float] = {}
    return count_election(read_election(file, options, timings), options, timings)
