"""A command's job, on this machine or on a server. Either one can `report`, `ask` and `save`."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from tallytree.options import Options
from tallytree.queries import Download, writing
from tallytree_app.cli.flags import input_of
from tallytree_app.cli.readings import Given, answering, with_chosen
from tallytree_app.cli.terminal import ProgressBar

if TYPE_CHECKING:  # each command loads only its own kind of job
    from tallytree.elections.contests import PerQuestion
    from tallytree.elections.options import ElectionOptions
    from tallytree.elections.report import MeetingReport
    from tallytree.graphs.options import TreeOptions
    from tallytree_app.cli.remote import RemoteJob


class LocalElection:
    def __init__(self, file: str | IO[bytes], options: "ElectionOptions") -> None:
        from tallytree.elections.api import run_election

        self._result = run_election(file, options)
        self.report = self._result.report
        self.ask = self._result.ask

    def save(self, download: Download, path: Path) -> None:
        with writing(path):
            self._result.save(path, download.name)


class LocalTree:
    def __init__(self, file: str | IO[bytes], options: "TreeOptions") -> None:
        from tallytree.graphs.api import run_tree

        self._tree = run_tree(file, options)
        self.report = self._tree.report
        self.ask = self._tree.ask

    def save(self, download: Download, path: Path, options: Options) -> None:
        from tallytree.graphs.exports import save

        save(download, self._tree.edge_rows, options, path)

    def time_again(self) -> float:
        from tallytree.graphs.api import find_tree

        return find_tree(self._tree.graph, self._tree.options, {}).timings["tree"]


Local = TypeVar("Local", LocalElection, LocalTree)


def run_job(
    local: Callable[[str | IO[bytes], Given], Local],
    file: str,
    options: Given,
    wanted: Iterable[Download],
    server: str | None,
    key: str | None,
    show: ProgressBar | None,
    stack: ExitStack,
) -> "Local | RemoteJob":
    """The job once it is done. Until `stack` closes, Ctrl-C deletes one that is on a server."""
    if server is None:
        return answering(lambda chosen: local(input_of(file), with_chosen(options, chosen)), file, show)
    from tallytree_app.cli.remote import RemoteJob, Upload, cancelling, connected

    client = stack.enter_context(connected(server, key, show))
    jobs = client.elections if local is LocalElection else client.spanning_trees
    upload = Upload(jobs, input_of(file))
    remote = answering(lambda chosen: RemoteJob(upload, with_chosen(options, chosen), wanted), file, show)
    stack.enter_context(cancelling(remote.job))
    return remote


def local_meeting(
    file: str | IO[bytes], options: dict[str, Any], per_question: "PerQuestion", report: Path | None
) -> "MeetingReport":
    from tallytree.elections.meeting import rank_questions

    meeting = rank_questions(file, per_question, **options)
    if report:
        with writing(report):
            meeting.save(report)
    return meeting.report()
