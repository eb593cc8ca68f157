"""What the holder of a shared link is shown. Whatever is not listed here is closed to them.

The upload is no part of it: no ballot, no row, no account of its columns, and no option for reading it.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http import HTTPStatus

from tallytree.jobs.problem import Problem


@dataclass(frozen=True)
class Shown:
    fields: Collection[str]  # of the result
    options: Collection[str]  # among the result's
    parts: Mapping[str, Collection[str]]  # each route below the job, with its parameters

    def result(self, stored: bytes) -> dict[str, object]:
        whole = json.loads(stored)
        options = {name: value for name, value in whole["options"].items() if name in self.options}
        fields = {name: value for name, value in whole.items() if name in self.fields}
        return fields | {"options": options, "reading": None}


_OF_ANY_RESULT = ("warnings", "backend", "backend_reason", "fell_back", "timings")
_PAGE = ("offset", "limit")
_CUT = ("num_clusters", "threshold", "min_cluster_size", "cluster_selection")

OF_AN_ELECTION = Shown(
    fields=(
        *("title", "question", "outcome", "winners", "ranking", "elected", "undecided", "ties_broken"),
        *("num_candidates", "num_voters", "num_ballots", "dropped", "scores", "intervals"),
        *("locked_pairs", "worst_defeats", "rounds", "seat_contests", "warning_parts"),
        *("condorcet_winner", "smith_set", "schwartz_set", "alternatives", "other_methods"),
        *_OF_ANY_RESULT,
    ),
    options=(
        *("method", "strength", "unranked", "seats", "exclude", "tie_break", "resamples", "seed"),
        *("default_option", "quorum", "supermajority", "title"),
    ),
    parts={
        "why": ("a", "b"),
        **dict.fromkeys(("analysis", "report.html", "ranking.csv"), ()),
        **dict.fromkeys(("pairwise", "pairwise.csv", "pairwise.json", "pairwise.npy"), ()),
        **dict.fromkeys(("strongest_paths.csv", "strongest_paths.json", "strongest_paths.npy"), ()),
    },
)
OF_A_TREE = Shown(
    fields=(
        *("num_vertices", "num_edges", "num_components", "num_tree_edges", "edges", "algorithm"),
        *("total_weight", "weight_column", "weight_unit", "completion", "uniqueness", "num_graphs", "graphs"),
        *_OF_ANY_RESULT,
    ),
    options=("algorithm", "maximum", "min_samples", "metric"),
    parts={
        "edges": _PAGE,
        "clusters": (*_CUT, *_PAGE),
        "bottleneck": ("source", "target", *_PAGE),
        **dict.fromkeys(("uniqueness", "tree.txt", "tree.nwk", "linkage.csv", "graphs.csv"), ()),
        **dict.fromkeys(("clusters.csv", "dendrogram.svg", "dendrogram.png"), _CUT),
        **dict.fromkeys(("tree.svg", "tree.png"), (*_CUT, "with_weights")),
    },
)


def shown_report(page: bytes) -> bytes:
    """`report.html` without "How the file was read". Users' text in it is escaped, and so cannot match."""
    start = page.index(b'<section id="reading"')
    return page[:start] + page[start:].split(b"</section>", 1)[1]


def shown_problem(problem: Problem) -> Problem:
    """Only a fault in a query's parameters is told, since one in the file may quote the file."""
    is_about_the_file = problem.reading or problem.readings or problem.line
    if problem.status != HTTPStatus.UNPROCESSABLE_ENTITY or is_about_the_file:
        return Problem.of(problem.status, "this cannot be answered; whoever shared the link can see why")
    return Problem(**problem.model_dump(include={"title", "status", "detail", "option", "choices", "remedy"}))
