"""What the holder of a shared link is shown. Whatever is not listed here is closed to them.

The upload is no part of it: no ballot, no row, no account of its columns, and no option for reading it.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from pydantic_core import to_json

from tallytree.elections.meetings.queries import ALL_CONTESTS
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import Record

# Users' text in a report is escaped, and so cannot match.
_HOW_IT_WAS_READ = re.compile(rb'<section id="(?:q\d+-)?reading".*?</section>', re.DOTALL)


@dataclass(frozen=True)
class Shown:
    fields: Collection[str]  # of the result
    options: Collection[str]  # among the result's
    parts: Mapping[str, Collection[str]]  # each route below the job, with its parameters

    def result(self, whole: dict[str, Any]) -> dict[str, object]:
        options = {name: value for name, value in whole["options"].items() if name in self.options}
        fields = {name: value for name, value in whole.items() if name in self.fields}
        if "contests" in fields:
            fields["contests"] = list(map(OF_AN_ELECTION.result, fields["contests"]))
        return fields | {"options": options, "reading": None}


_OF_ANY_RESULT = ("warnings", "backend", "backend_reason", "fell_back", "timings")
_PAGE = ("offset", "limit")
_CUT = (
    "num_clusters",
    "threshold",
    "min_cluster_size",
    "cluster_selection",
    "cluster_selection_epsilon",
    "allow_single_cluster",
)

OF_AN_ELECTION = Shown(
    fields=(
        *("title", "question", "outcome", "winners", "ranking", "elected", "undecided", "ties_broken"),
        *("num_candidates", "num_voters", "num_ballots", "num_tied_battles", "count_decimals"),
        *("dropped", "scores", "intervals"),
        *("locked_pairs", "worst_defeats", "rounds", "seat_contests", "warning_parts", "omitted"),
        *("condorcet_winner", "smith_set", "schwartz_set", "alternatives", "other_methods"),
        *_OF_ANY_RESULT,
    ),
    options=(
        *("method", "strength", "unranked", "seats", "exclude", "tie_break", "resamples", "seed"),
        *("default_option", "quorum", "supermajority", "title", "overvote", "max_skipped_ranks", "rrf_k"),
    ),
    parts={
        "why": ("a", "b"),
        "ranking": _PAGE,
        **dict.fromkeys(("analysis", "report.html", "ranking.csv", "rounds.csv"), ()),
        **dict.fromkeys(("pairwise", "pairwise.csv", "pairwise.json", "pairwise.npy"), ()),
        **dict.fromkeys(("strongest_paths.csv", "strongest_paths.json", "strongest_paths.npy"), ()),
    },
)
OF_A_MEETING = Shown(
    fields=("title", "num_contests", "contests", *_OF_ANY_RESULT),
    options=(*OF_AN_ELECTION.options, "all_questions"),
    parts={
        **{name: (*own, "question") for name, own in OF_AN_ELECTION.parts.items() if name != "pairwise"},
        "contests": (*_PAGE, "search"),
        **dict.fromkeys(("meeting.html", "run.trec"), ()),
    },
)
OF_A_TREE = Shown(
    fields=(
        *("num_vertices", "num_edges", "num_components", "num_tree_edges", "edges", "algorithm"),
        *("total_weight", "weight_column", "weight_unit", "completion", "uniqueness", "num_graphs", "graphs"),
        *("sites", "lower_bound"),
        *_OF_ANY_RESULT,
    ),
    options=("algorithm", "maximum", "min_samples", "metric"),
    parts={
        "edges": _PAGE,
        "clusters": (*_CUT, *_PAGE),
        "graphs": _PAGE,
        "bottleneck": ("source", "target", "graph", *_PAGE),
        **dict.fromkeys(("uniqueness", "tree.txt", "tree.nwk", "linkage.csv", "graphs.csv"), ()),
        **dict.fromkeys(("clusters.csv", "dendrogram.svg", "dendrogram.png"), _CUT),
        **dict.fromkeys(("tree.svg", "tree.png"), (*_CUT, "with_weights", "highlight")),
    },
)


def shown_of(job: Record) -> Shown:
    """A link to one contest opens nothing of the file's others."""
    return OF_A_MEETING if job.has(ALL_CONTESTS) else _BY_KIND[job.spec.kind]


def listed_parts() -> set[str]:
    return {name for shown in (OF_A_MEETING, *_BY_KIND.values()) for name in shown.parts}


def _shown_report(page: bytes) -> bytes:
    shown, found = _HOW_IT_WAS_READ.subn(b"", page)
    if not found:
        raise ValueError("the report's account of its file was not found, and so cannot be left out")
    return shown


def _shown_contests(answer: bytes) -> bytes:
    page = json.loads(answer)
    return to_json(page | {"contests": list(map(OF_AN_ELECTION.result, page["contests"]))})


_BY_KIND = {"election": OF_AN_ELECTION, "spanning_tree": OF_A_TREE}
# The parameters that a shared link always has. Roads that were not chosen are the upload's, not the result's.
IMPOSED = {name: {"chosen_only": True} for name in ("tree.svg", "tree.png")}
# The answers that say how the file was read, and what takes that out.
TRIMMED = {"report.html": _shown_report, "meeting.html": _shown_report, "contests": _shown_contests}


def shown_problem(problem: Problem) -> Problem:
    """Only a fault in a query's parameters is told, since one in the file may quote the file."""
    is_about_the_file = problem.reading or problem.readings or problem.line
    if problem.status != HTTPStatus.UNPROCESSABLE_ENTITY or is_about_the_file:
        return Problem.of(problem.status, "this cannot be answered; whoever shared the link can see why")
    return Problem(**problem.model_dump(include={"title", "status", "detail", "option", "choices", "remedy"}))
