"""A job on this machine. `remote` has the same questions, so the commands print either alike."""

from pathlib import Path
from typing import IO

from tallytree.elections.options import ElectionOptions
from tallytree.errors import InputError, quoted
from tallytree.graphs.exports import save
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.questions import BottleneckReport, CutOptions, CutReport
from tallytree.questions import Download


class LocalElection:
    def __init__(self, file: str | IO[bytes], options: ElectionOptions) -> None:
        from tallytree.elections.run import run_election

        self._result = run_election(file, options)
        self.report = self._result.report
        self.why = self._result.why

    def save(self, name: str, path: Path) -> None:
        try:
            self._result.save(path, name)
        except OSError as failure:
            raise InputError(f"cannot write {quoted(path)}: {failure.strerror}") from None


class LocalTree:
    def __init__(self, file: str | IO[bytes], options: TreeOptions) -> None:
        from tallytree.graphs.run import run_tree

        self._tree = run_tree(file, options)
        self.report = self._tree.report
        self.uniqueness = self._tree.uniqueness

    def clusters(self, cutting: CutOptions) -> CutReport:
        from tallytree.graphs.analysis.clusters import cut

        return cut(self._tree.forest, cutting).report()

    def bottleneck(self, source: str, target: str) -> BottleneckReport:
        return self._tree.bottleneck(source, target).report()

    def save(self, download: Download, path: Path, cutting: CutOptions) -> None:
        save(download, self._tree.edge_rows, cutting, path)

    def time_again(self) -> float:
        from tallytree.graphs.spanning import find_tree

        return find_tree(self._tree.graph, self._tree.options, {}).timings["tree"]
