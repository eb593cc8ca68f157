"""The files that an election's result can be saved as.

A download's function takes a `FinishedElection` and the download's name, and gives a `Writer`. Whatever can
be refused is refused in that first step, before a file is opened.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import PurePath

from tallytree.elections.finished import BALLOTS, PAIRWISE, ROUNDS, SEVERAL_QUESTIONS, Writer, ballots_as
from tallytree.elections.meeting_options import MeetingOptions
from tallytree.elections.queries import QUERIES
from tallytree.errors import InputError, quoted
from tallytree.queries import CSV, JSON, Askable, Download, FileType, deferred

_MATRICES = {"pairwise": "Head to head", "strongest_paths": "Strongest paths"}
_MATRIX_TYPES = {"csv": CSV, "json": JSON, "npy": FileType("NumPy", "application/octet-stream")}
_BALLOT_TYPES = {
    "json": JSON,
    "blt": FileType("BLT", "text/plain"),
    "abif": FileType("ABIF", "text/plain"),
    "toi": FileType("PrefLib", "text/plain"),
}


def _prepare(module: str) -> Callable[..., Writer]:
    return deferred(f"{__name__}.{module}:prepare")


DOWNLOADS = (
    Download("report.html", "Report", FileType("HTML", "text/html"), _prepare("html_report")),
    Download("ranking.csv", "Ranking", CSV, _prepare("ranking_csv"), light=True),
    Download("rounds.csv", "Rounds", CSV, _prepare("rounds_csv"), needs=ROUNDS, light=True),
    *(
        Download(f"{matrix}.{suffix}", title, file_type, _prepare("matrices"), needs=PAIRWISE)
        for matrix, title in _MATRICES.items()
        for suffix, file_type in _MATRIX_TYPES.items()
    ),
    *(
        Download(
            f"ballots.{suffix}",
            "Ballots, without identities",
            file_type,
            _prepare("ballot_files"),
            needs=BALLOTS if suffix == "json" else ballots_as(f"ballots.{suffix}"),
        )
        for suffix, file_type in _BALLOT_TYPES.items()
    ),
)
# Its function takes a title and each contest's `FinishedElection`, and gives the page.
MEETING = Download(
    "meeting.html",
    "Report of all questions",
    FileType("HTML", "text/html"),
    deferred(f"{__name__}.html_report:meeting_page"),
    parameters=MeetingOptions,
    description=(
        "Every contest of the job's file. A job of one contest counts the others for it, and its own seats "
        "and method apply only to its own."
    ),
    needs=SEVERAL_QUESTIONS,
)
ASKABLE: tuple[Askable, ...] = (*QUERIES, *DOWNLOADS, MEETING)


def download_for(path: str | os.PathLike[str], downloads: Sequence[Download] = DOWNLOADS) -> Download:
    """The download whose name ends the path, or else the only one with its suffix."""
    file = PurePath(os.fspath(path).lower())
    fits = [download for download in downloads if PurePath(download.name).suffix == file.suffix]
    fits = [download for download in fits if file.name.endswith(download.name)] or fits
    if len(fits) != 1:
        names = ", ".join(download.name for download in fits or downloads)
        raise InputError(
            f"{quoted(os.fspath(path))} does not say what to save; end the name with one of: {names}"
        )
    return fits[0]
