import pytest

import tallytree as tt
from tallytree.elections.meetings.meeting import Meeting
from tallytree.elections.meetings.stored import open_meeting, write_meeting
from tallytree.stored_format import LaterFormat, NotWhole
from tests.elections.meetings.runs import file_of, lines_of, random_runs, written
from tests.paths import ROOT

MEETING = ROOT / "examples" / "annual_meeting.csv"


def stored(meeting, path):
    with path.open("wb") as file:
        write_meeting(meeting.finished(), file)
    return path


def test_a_stored_form_gives_the_same_report_and_downloads(tmp_path):
    meeting = tt.rank_questions(MEETING, {"Board": {"seats": 2, "method": "copeland"}}, title="Spring")
    opened = open_meeting(stored(meeting, tmp_path / "meeting"), lambda: meeting.results["Chair"].sha256)
    assert opened.report().model_dump() == meeting.report().model_dump()
    assert [contest.question for contest in opened.contests(1, 5)] == ["Board"]
    for download in ("meeting.html", "ranking.csv"):
        assert written(Meeting(opened), download) == written(meeting, download)


def test_stored_runs_give_the_same_report_and_downloads(tmp_path):
    own = {"q1": {"method": "rrf"}, "q2": {"best": "lowest"}}
    meeting = tt.rank_questions(file_of(lines_of(random_runs(0, queries=30))), own, tie_break="borda")
    opened = open_meeting(stored(meeting, tmp_path / "meeting"))
    timed = {"contests": {"__all__": {"timings"}}}
    assert opened.report().model_dump(exclude=timed) == meeting.report().model_dump(exclude=timed)
    for download in ("run.trec", "ranking.csv"):
        assert written(Meeting(opened), download) == written(meeting, download)


def test_a_short_or_later_file_is_refused(tmp_path):
    whole = stored(tt.rank_questions(MEETING), path := tmp_path / "meeting").read_bytes()
    for size in (0, 10, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(NotWhole):
            open_meeting(path)
    path.write_bytes(whole.replace(b'"version": ', b'"version":9', 1))
    with pytest.raises(LaterFormat):
        open_meeting(path)
