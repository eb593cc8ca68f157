"""The files that a meeting can be saved as. A function takes a `FinishedMeeting`, and gives a `Writer`."""

from tallytree.elections.finished import RUNS
from tallytree.queries import CSV, Download, FileType, deferred

_FILES = f"{__package__}.files"

MEETING_DOWNLOADS = (
    Download(
        "meeting.html", "Report of all questions", FileType("HTML", "text/html"), deferred(f"{_FILES}:page")
    ),
    Download("ranking.csv", "Ranking of all questions", CSV, deferred(f"{_FILES}:ranking_csv")),
    Download(
        "run.trec", "Fused run", FileType("TREC", "text/plain"), deferred(f"{_FILES}:run_trec"), needs=RUNS
    ),
)
