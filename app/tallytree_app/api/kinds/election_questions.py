"""The questions about a finished election. `tallytree_workers.tasks.election_answers` answers them."""

from tallytree.elections.exports import DOWNLOADS
from tallytree.elections.options import Pair
from tallytree.elections.report import Analysis, Why
from tallytree_app.api.kinds.question import Question

TOO_LARGE = "it is too large to keep its matrices; count it again with matrices=true"
_LACKING = {"pairwise": TOO_LARGE, "ballots": "it was given as a pairwise matrix", None: ""}

QUESTIONS = (
    Question(
        "why",
        "Say why one candidate beats another",
        parameters=Pair,
        response=Why,
        description="The head-to-head counts, the strongest path each way, and a sentence.",
    ),
    Question(
        "analysis",
        "Get the Smith and Schwartz sets, and who would win under other rules",
        response=Analysis,
        description="The result of a large election leaves these out, unless `analysis=true` was set.",
    ),
    *(
        Question(
            download.name,
            f"Download {download.what}",
            download.media_type,
            needs=download.needs,
            lacking=_LACKING[download.needs],
            light=download.name == "ranking.csv",
        )
        for download in DOWNLOADS
    ),
)
