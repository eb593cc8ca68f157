"""What can be asked of a finished election."""

from pydantic import Field

from tallytree.elections.report import Analysis, Why
from tallytree.options import Options
from tallytree.queries import Question, Requirement

PAIRWISE = Requirement("pairwise", "it is too large to keep its matrices; count it again with matrices=true")
BALLOTS = Requirement("ballots", "it was given as a pairwise matrix")
SEVERAL_QUESTIONS = Requirement("questions", "its file has no other question")


class Pair(Options):
    """The two candidates that a why is about."""

    a: str = Field(description="A candidate's name.")
    b: str = Field(description="Another candidate's name.")


QUESTIONS = (
    WHY := Question(
        "why",
        "Say why one candidate beats another",
        Pair,
        Why,
        description="The head-to-head counts, the strongest path each way, and a sentence.",
    ),
    ANALYSIS := Question(
        "analysis",
        "Get the Smith and Schwartz sets, and who would win under other rules",
        Options,
        Analysis,
        description="The result of a large election leaves these out, unless `analysis=true` was set.",
    ),
)
