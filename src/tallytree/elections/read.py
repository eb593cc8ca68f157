"""`read_ballots` as the library offers it: with its options typed and described."""

from typing import Any, Unpack

from tallytree.elections import formats
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.keywords import BallotKeywords
from tallytree.elections.pairwise import Pairwise
from tallytree.io.keywords import lists_options
from tallytree.io.source import File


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
    return formats.read_ballots(file, **options)
