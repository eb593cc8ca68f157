"""Ballot files. Each module here reads one format and registers it."""

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.pairwise import Pairwise
from tallytree.io.registry import Registry

REGISTRY: Registry[Ballots | Pairwise | Contests, BallotOptions] = Registry(__name__)
