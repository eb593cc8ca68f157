"""The objects that the API answers with."""

from typing import Any

from pydantic import BaseModel, Field

from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.report import ElectionReport
from tallytree.graphs.report import Edge, TreeReport
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import Progress, Status
from tallytree.jobs.worker_registry import QueueName


class JobState(BaseModel):
    id: str
    status: Status
    progress: Progress
    error: Problem | None = Field(description="Why the job failed.")


UPLOAD = "Jobs that ran one upload through `from_job` share this: the id of the first."


class JobDetails(BaseModel):
    upload: str = Field("", description=UPLOAD)
    options: dict[str, Any] = Field({}, description="As they were given.")
    links: dict[str, str] = Field(description="The paths of this job (`self`) and of its large parts.")


class _WithElection(JobState):
    result: ElectionReport | MeetingReport | None = Field(
        description="Present once the job is done. With `all_questions` it is a meeting's."
    )


class _WithTree(JobState):
    result: TreeReport | None = Field(description="Present once the job is done.")


class ElectionJob(JobDetails, _WithElection):
    pass


class TreeJob(JobDetails, _WithTree):
    pass


class EdgePage(BaseModel):
    num_tree_edges: int
    offset: int
    edges: list[Edge]
    links: dict[str, str] = Field(description="`next` is the path of the next page, where there is one.")


class PairwiseMatrix(BaseModel):
    candidates: list[str]
    matrix: list[list[int | float]] = Field(
        description="`matrix[i][j]` voters prefer candidate i to candidate j."
    )


class Health(BaseModel):
    status: str
    version: str


class Readiness(Health):
    workers: dict[QueueName, int] = Field(description="How many workers are ready on each queue.")
