"""A job as the engine sees it: one that a task is doing, or a finished one that a query is about."""

import gzip
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError
from tallytree.graphs.report import TreeReport
from tallytree.io.source import ZIP_ERRORS
from tallytree.jobs.context import Context
from tallytree.jobs.files import UPLOAD
from tallytree.jobs.record import JobSpec
from tallytree.limits import MIB
from tallytree.options import FileOptions
from tallytree.stored_format import NotWhole

# The longest that a small job should wait behind another.
_QUICK_SECONDS = 0.25
_QUICK_UNPACKED_BYTES = 4 * MIB
_TABLE_FORMATS = ("table", "points", "matrix", "counted")
_MOST_ROUNDS = 3  # of questions, in the search for a stored job's reading

Content = TypeVar("Content")
Report = TypeVar("Report", bound=BaseModel)


class NotQuick(Exception):
    """The work does not belong on the quick worker."""


@dataclass(frozen=True)
class Job:
    spec: JobSpec
    context: Context
    quick: bool  # whether this is the quick worker

    @contextmanager
    def upload(self) -> Iterator[Path]:
        with self.context.files.on_disk(self.spec.id, UPLOAD) as path:
            if path.stat().st_size != self.spec.upload_bytes:
                raise NotWhole(UPLOAD, "send it again")
            if self.quick and _unpacked_bytes(path) > _QUICK_UNPACKED_BYTES:
                raise NotQuick
            yield path

    def expect(self, seconds: float) -> None:
        """Say how long the work ahead takes on a CPU. If it is long, the quick worker passes it on."""
        if self.quick and seconds > _QUICK_SECONDS:
            raise NotQuick

    def recounted(self, reading: type[FileOptions]) -> "FinishedJob | None":
        """The finished job that this one runs again, if both were told to read the file in the same way."""
        record = self.context.jobs.get(self.spec.from_job) if self.spec.from_job else None
        if record is None or record.result is None:
            return None
        before, now = (
            reading.parse({o: v for o, v in spec.options.items() if o in reading.model_fields})
            for spec in (record.spec, self.spec)
        )
        if dict(before) != dict(now):
            return None
        return FinishedJob(record.spec, self.context, self.quick, record.result, record.kept, record.traits)


@dataclass(frozen=True)
class Result:
    """What a task gives back."""

    report: ElectionReport | MeetingReport | TreeReport
    kept: tuple[str, ...] = ()  # the parts that have a route, each of which is named in `links`
    traits: tuple[str, ...] = ()  # anything else that a query's `needs` may name
    small_parts: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class FinishedJob(Job):
    result: bytes
    kept: tuple[str, ...]
    traits: tuple[str, ...]

    def report(self, model: type[Report]) -> Report:
        return model.model_validate_json(self.result)

    def planned_options(self) -> dict[str, object]:
        """The job's options with the plan that its file was read by, if it was stored with one.

        An earlier release left out of a plan what it never asked. Here that gets the answer that it took.
        """
        plan = (json.loads(self.result).get("reading") or {}).get("plan", {})
        options = {**self.spec.options, **plan}
        if plan.get("format") not in _TABLE_FORMATS:
            return options
        closing = {"skip_lines": "none"}
        if self.spec.kind != "election":
            options.setdefault("ignore_case", False)
            options.setdefault("graph_column", "none")
        elif plan.get("layout") != "pairwise":
            closing["no_mark"] = ""
            options.setdefault("question_column", "none")
            if plan.get("layout") == "row_per_candidate":
                options.setdefault("lower_is_better", ["none"])
        for option, last in closing.items():
            options[option] = list(dict.fromkeys([*options.get(option, []), last]))
        return options

    def read_again(
        self,
        read: Callable[[dict[str, object]], Content],
        gives_the_result: Callable[[Content], bool],
        has_its_size: Callable[[Content], bool],
    ) -> Content:
        """The upload as it was read. Where that now asks, the stored result chooses among the readings."""

        def followed(options: dict[str, object], refusal: InputError, rounds: int) -> Iterator[Content]:
            for offered in refusal.readings if rounds else ():
                try:
                    if gives_the_result(content := read(options | offered.options)):
                        yield content
                except InputError as further:
                    yield from followed(options | offered.options, further, rounds - 1)

        planned = self.planned_options()
        try:
            content = read(planned)
        except InputError as refusal:
            self.expect(math.inf)
            for content in followed(planned, refusal, _MOST_ROUNDS):
                return content
            raise
        if not has_its_size(content):
            raise InputError("an earlier release misread this job's file; send it again for a right result")
        return content


def _unpacked_bytes(path: Path) -> int:
    """The size that a zip archive lists, or else the file's own.

    A gzip file is unpacked until it is too large.
    """
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(path) as archive:
        return sum(entry.file_size for entry in archive.infolist())
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as packed:
        return len(packed.read(_QUICK_UNPACKED_BYTES + 1))
    return path.stat().st_size
