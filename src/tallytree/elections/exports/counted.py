"""What a download is made from."""

from typing import NamedTuple

from tallytree.elections.report import ElectionReport
from tallytree.elections.tally import Tally


class Counted(NamedTuple):
    tally: Tally  # only the ballots' downloads need more than its pairwise counts
    report: ElectionReport
    sha256: str | None = None
