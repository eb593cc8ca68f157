"""The kinds of job. Each gets the same routes, from its row here."""

from dataclasses import dataclass
from typing import Any

from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.meetings.queries import SERVED
from tallytree.graphs import exports as tree_exports
from tallytree.graphs.options import TreeOptions
from tallytree.options import BackendOptions
from tallytree.queries import Askable
from tallytree_app.api.schemas import ElectionJob, JobState, TreeJob


@dataclass(frozen=True)
class Kind:
    task: str  # its name in the workers' table of tasks
    noun: str
    path: str
    tag: str
    summary: str
    options: type[BackendOptions]
    job: type[JobState]
    queries: tuple[Askable, ...]  # and downloads
    json_schema: dict[str, Any]  # for the docs alone: workers check the body
    json_example: dict[str, Any]
    text_example: str

    @property
    def shared_path(self) -> str:
        return self.path.replace("/v1/", "/v1/shared/")


def _array(*choices: object) -> dict[str, Any]:
    return {"type": "array", "items": choices[0] if len(choices) == 1 else {"anyOf": list(choices)}}


def _object(*required: str, **properties: object) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": properties}


_NAME = {"type": "string"}
_NAMES = _array(_NAME)
_RANKING = _array(_NAME, _NAMES) | {"description": "Best first. An inner list is a tie."}
_BALLOT = _object("ranking", ranking=_RANKING, count={"type": "integer"}, no_opinion=_NAMES)
_VERTEX = {"type": ["string", "integer"]}
_WEIGHT = {"type": "number"}
_TRIPLE = _array(_NAME, _WEIGHT) | {"description": "Source, target and weight."}
_EDGE = _object("source", "target", source=_VERTEX, target=_VERTEX, weight=_WEIGHT)

ELECTIONS = Kind(
    task="election",
    noun="election",
    path="/v1/elections",
    tag="Elections",
    summary="Rank candidates by the Schulze method, or another",
    options=MeetingRules,
    job=ElectionJob,
    queries=SERVED,
    json_schema=_object("ballots", candidates=_NAMES, ballots=_array(_RANKING, _BALLOT)),
    json_example={
        "candidates": ["Ash", "Birch", "Cedar"],
        "ballots": [["Ash", ["Birch", "Cedar"]], {"ranking": ["Cedar", "Ash"], "count": 3}],
    },
    text_example="4: Ash > Birch > Cedar\n3: Birch > Cedar > Ash\n2: Cedar > Ash = Birch\n",
)
TREES = Kind(
    task="spanning_tree",
    noun="spanning tree",
    path="/v1/spanning-trees",
    tag="Spanning trees",
    summary="Find a minimum spanning tree",
    options=TreeOptions,
    job=TreeJob,
    queries=tree_exports.ASKABLE,
    json_schema=_object("edges", edges=_array(_TRIPLE, _EDGE), vertices=_array(_VERTEX)),
    json_example={
        "edges": [
            ["mill", "barn", 1.5],
            ["mill", "well", 4],
            {"source": "barn", "target": "well", "weight": 2},
        ]
    },
    text_example="source,target,weight\nmill,barn,1.5\nmill,well,4\nbarn,well,2\n",
)
KINDS = (ELECTIONS, TREES)
