"""A question about a finished job: a GET route under it, which a worker answers."""

from dataclasses import dataclass

from pydantic import BaseModel

from tallytree.jobs.record import Record
from tallytree.options import Options


@dataclass(frozen=True)
class Question:
    name: str  # the last step of its path, its name in `links`, and its name in the workers' table
    summary: str
    media_type: str = "application/json"
    parameters: type[Options] = Options
    response: type[BaseModel] | None = None  # for the docs alone
    description: str = ""
    needs: str | None = None  # a kept part or a trait, without which a job has no such question
    lacking: str = ""  # why a job may be without it
    light: bool = False  # whether it is quick to answer, however large the job's upload

    def applies_to(self, record: Record) -> bool:
        return record.status == "done" and self.needs in (None, *record.kept, *record.traits)
