"""A job on this machine. `remote` has the same questions, so the commands print either alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tallytree.elections.contests import PerQuestion
from tallytree.elections.options import ElectionOptions
from tallytree.elections.report import MeetingReport
from tallytree.errors import InputError, quoted
from tallytree.graphs.exports import save
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.query_options import BottleneckReport, CutOptions, CutReport
from tallytree.queries import Download


class LocalElection:
    def __init__(self, file: str | IO[bytes], options: ElectionOptions) -> None:
        from tallytree.elections.api import run_election

        self._result = run_election(file, options)
        self.report = self._result.report
        self.why = self._result.why

    def save(self, name: str, path: Path) -> None:
        with _writing(path):
            self._result.save(path, name)


def local_meeting(
    file: str | IO[bytes], options: dict[str, Any], per_question: PerQuestion, report: Path | None
) -> MeetingReport:
    from tallytree.elections.meeting import rank_questions

    meeting = rank_questions(file, per_question, **options)
    if report:
        with _writing(report):
            meeting.save(report)
    return meeting.report()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise InputError(f"cannot write {quoted(path)}: {failure.strerror}") from None


class LocalTree:
    def __init__(self, file: str | IO[bytes], options: TreeOptions) -> None:
        from tallytree.graphs.api import run_tree

        self._tree = run_tree(file, options)
        self.report = self._tree.report
        self.uniqueness = self._tree.uniqueness

    def clusters(self, cutting: CutOptions) -> CutReport:
        from tallytree.graphs.cut import cut

        return cut(self._tree.forest, cutting).report()

    def bottleneck(self, source: str, target: str) -> BottleneckReport:
        return self._tree.bottleneck(source, target).report()

    def save(self, download: Download, path: Path, cutting: CutOptions) -> None:
        save(download, self._tree.edge_rows, cutting, path)

    def time_again(self) -> float:
        from tallytree.graphs.api import find_tree

        return find_tree(self._tree.graph, self._tree.options, {}).timings["tree"]
