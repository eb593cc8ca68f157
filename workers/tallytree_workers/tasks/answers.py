"""The functions that answer the questions about one kind of job."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import IO, Any

from tallytree.options import Options
from tallytree.queries import Answer, Askable, Download, Parameters, Question
from tallytree_workers.tasks.job import FinishedJob

_Function = Callable[[FinishedJob, Parameters], Answer]
_Writer = Callable[[FinishedJob, Any, IO[bytes]], None]


class Answers:
    """Each question has a function of its own. One function writes all the downloads."""

    def __init__(
        self,
        downloads: Iterable[Download],
        write_download: Callable[[Download, FinishedJob, Options, IO[bytes]], None],
    ) -> None:
        self._writers: dict[str, tuple[Askable, _Writer]] = {
            download.name: (download, partial(write_download, download)) for download in downloads
        }

    def to(
        self, question: Question[Parameters, Answer]
    ) -> Callable[[_Function[Parameters, Answer]], _Function[Parameters, Answer]]:
        """Marks the function that answers the question. mypy holds it to the question's two models."""

        def add(function: _Function[Parameters, Answer]) -> _Function[Parameters, Answer]:
            def write(job: FinishedJob, parameters: Parameters, file: IO[bytes]) -> None:
                file.write(function(job, parameters).model_dump_json().encode())

            self._writers[question.name] = question, write
            return function

        return add

    def write(self, name: str, job: FinishedJob, parameters: dict[str, Any], file: IO[bytes]) -> None:
        question, write = self._writers[name]
        write(job, question.parameters.parse(parameters), file)

    def __contains__(self, name: str) -> bool:
        return name in self._writers
