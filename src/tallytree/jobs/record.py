"""A job as it is stored: its spec, which never changes, and its state."""

import hashlib
import json
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tallytree import __version__
from tallytree.jobs.problem import Problem
from tallytree.options import BackendChoice
from tallytree.queries import Requirement
from tallytree.stored_format import FORMAT_VERSION, check_format, with_current_names

Status = Literal["queued", "running", "done", "failed", "cancelled"]


def new_id() -> str:
    return secrets.token_hex(16)


class JobSpec(BaseModel):
    """What the client asked for."""

    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    id: str = Field(default_factory=new_id)
    kind: str  # the name of the workers' task
    owner: str | None = None  # a hash of the key that made it
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    options: dict[str, Any] = {}
    backend: BackendChoice = "auto"  # what the options call for, which decides the queue
    upload_bytes: int = 0
    upload_of: str | None = None  # the job that the upload first came with, where this one runs it again
    from_job: str | None = None  # the job that this one runs again
    idempotency_key: str | None = None  # hashed with the owner and the kind
    fingerprint: str | None = None  # of the request that came with that key
    # A query is a job of its own, about a finished one. Its options are the query's parameters.
    about: str | None = None
    question: str | None = None  # the query's name, under the key that stored jobs have

    @classmethod
    def from_stored(cls, stored: bytes) -> "JobSpec":
        fields = json.loads(with_current_names(stored))
        check_format(fields["version"])
        return cls.model_validate(fields)

    def asking(self, query: str, parameters: dict[str, Any], *, light: bool) -> "JobSpec":
        """A query about this job. The same query gets the same id, so its answer is found again."""
        asked = json.dumps([__version__, query, parameters], sort_keys=True)
        return JobSpec(
            id=f"{self.id}-{hashlib.sha256(asked.encode()).hexdigest()[:32]}",
            kind=self.kind,
            owner=self.owner,
            options=parameters,
            backend="auto" if light else self.backend,
            upload_bytes=0 if light else self.upload_bytes,
            about=self.id,
            question=query,
        )


class Progress(BaseModel):
    stage: str = Field(description="What the job is doing, such as read.")
    fraction: float = Field(description="How much of that stage is done, from 0 to 1.")


@dataclass(frozen=True)
class Record:
    spec: JobSpec
    status: Status = "queued"
    progress: Progress | None = None
    result: bytes | None = None  # the report, as JSON
    error: Problem | None = None
    kept: tuple[str, ...] = ()  # the large parts that a finished job holds beside its report
    traits: tuple[str, ...] = ()  # what else decides which queries it can answer
    outcome: str | None = None  # the result in a few words

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    def has(self, requirement: Requirement | None) -> bool:
        return requirement is None or requirement.met_by((*self.kept, *self.traits))

    @property
    def shown_progress(self) -> Progress:
        if self.status == "running" and self.progress:
            return self.progress
        return Progress(stage=self.status, fraction=self.status == "done")
