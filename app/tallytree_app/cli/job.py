"""A command's job, on this machine or on a server. Either one can `report`, `ask` and `save`."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from tallytree.options import Options
from tallytree.progress import stage
from tallytree.queries import Download, writing
from tallytree_app.cli.flags import input_of
from tallytree_app.cli.readings import Fits, Given, answering, with_chosen
from tallytree_app.cli.terminal import ProgressBar

if TYPE_CHECKING:  # each command loads only its own kind of job
    from tallytree.elections.meeting_options import MeetingRules
    from tallytree.elections.meetings.report import MeetingReport
    from tallytree.elections.options import ElectionOptions
    from tallytree.graphs.options import TreeOptions
    from tallytree_app.cli.remote import RemoteJob


class LocalElection:
    def __init__(
        self, file: str | IO[bytes], options: "ElectionOptions", wants_matrices: bool = False
    ) -> None:
        from tallytree.elections.api import run_election

        self._result = run_election(file, options, wants_matrices)
        self.report = self._result.report
        self.ask = self._result.ask

    def save(self, download: Download, path: Path) -> None:
        with writing(path):
            self._result.save(path, download.name)


class LocalMeeting:
    def __init__(self, file: str | IO[bytes], rules: "MeetingRules") -> None:
        from tallytree.elections.meetings.meeting import run_meeting

        self._meeting = run_meeting(file, rules)

    def report(self, limit: int | None = None) -> "MeetingReport":
        """With the first `limit` contests, or all where each was read by itself."""
        finished = self._meeting.finished()
        return finished.report(limit if finished.agenda.together else None)

    def save(self, download: Download, path: Path) -> None:
        with stage("write", self._meeting.finished().timings), writing(path):
            self._meeting.save(path, download.name)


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


Local = TypeVar("Local", LocalElection, LocalMeeting, LocalTree)


def run_job(
    local: Callable[[str | IO[bytes], Given], Local],
    file: str,
    options: Given,
    wanted: Iterable[Download],
    server: str | None,
    key: str | None,
    show: ProgressBar | None,
    stack: ExitStack,
    fits: Fits | None = None,
) -> "Local | RemoteJob":
    """The job once it is done. Until `stack` closes, Ctrl-C deletes one that is on a server."""
    if server is None:
        return answering(lambda chosen: local(input_of(file), with_chosen(options, chosen)), file, show, fits)
    from tallytree_app.cli.remote import RemoteJob, RemoteMeeting, Upload, cancelling, connected

    client = stack.enter_context(connected(server, key, show))
    jobs = client.spanning_trees if local is LocalTree else client.elections
    upload = Upload(jobs, input_of(file))
    start = RemoteMeeting if local is LocalMeeting else RemoteJob
    remote = answering(lambda chosen: start(upload, with_chosen(options, chosen), wanted), file, show, fits)
    stack.enter_context(cancelling(remote.job))
    return remote
