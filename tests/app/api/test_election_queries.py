"""Queries about a finished election, and its downloads."""

import gzip
import hashlib
import io
import subprocess
import sys

import numpy as np

import tallytree as tt
from tallytree.elections.exports import DOWNLOADS
from tests.paths import ROOT
from tests.workers.running import PATIENT

LUNCH = ROOT / "examples" / "lunch.txt"
LARGE = {"candidates": [f"c{n}" for n in range(2049)], "ballots": [["c0", "c1"], ["c1", "c2"], ["c2", "c0"]]}


def test_every_answer_is_that_of_the_library(http, tmp_path):
    rules = {"strength": "margin", "seats": 2, "exclude": ["Tacos"], "title": "Lunch"}
    job = http.post("/v1/elections", params=rules, content=LUNCH.read_bytes()).json()
    result = tt.schulze(tt.read_ballots(LUNCH), **rules)
    assert "rounds.csv" not in job["links"]
    for download in (each for each in DOWNLOADS if each.name != "rounds.csv"):
        result.save(tmp_path / download.name)
        assert http.get(job["links"][download.name]).content == (tmp_path / download.name).read_bytes()
    assert http.get(job["links"]["pairwise"]).json()["matrix"] == result.pairwise.tolist()
    why = http.get(job["links"]["why"], params={"a": "Soup", "b": "Curry"})
    assert why.json() == result.why("Soup", "Curry").model_dump()
    assert http.get(job["links"]["analysis"]).json()["smith_set"] == result.smith_set
    assert http.get(job["links"]["why"], params={"a": "Soup", "b": "Tacos"}).status_code == 422


def test_the_command_line_writes_the_same_report_with_the_hash_of_the_packed_file(http, tmp_path):
    packed = gzip.compress(LUNCH.read_bytes())
    job = http.post("/v1/elections", files={"file": ("lunch.txt.gz", packed)}).json()
    command = [sys.executable, "-m", "tallytree_app", "rank", "-", "--report", tmp_path / "out.html"]
    subprocess.run([*command, "--filename", "lunch.txt.gz"], input=packed, check=True, capture_output=True)
    report = http.get(job["links"]["report.html"])
    assert report.content == (tmp_path / "out.html").read_bytes()
    assert hashlib.sha256(packed).hexdigest() in report.text


def test_a_format_that_cannot_hold_the_election_is_refused(http):
    job = http.post("/v1/elections", json={"ballots": [{"ranking": ["Ash"], "no_opinion": ["Elm"]}]}).json()
    refusal = http.get(job["links"]["ballots.json"].replace("json", "blt"))
    assert refusal.status_code == 404
    assert "No opinion marks or names, which ballots.json can" in refusal.json()["detail"]


def test_a_large_election_is_counted_again_and_gives_matrices_on_request(http):
    wait = {"Prefer": "wait=60"}
    job = http.post("/v1/elections", json=LARGE, headers=wait).json()
    assert job["result"]["smith_set"] is None
    assert http.get(job["links"]["analysis"]).json()["smith_set"] == ["c0", "c1", "c2"]
    assert len(http.get(job["links"]["why"], params={"a": "c0", "b": "c2"}).json()["path"]["links"]) == 2
    assert "Only the top 50 of 2,049" in http.get(job["links"]["report.html"]).text
    assert "matrices=true" in http.get(job["links"]["self"] + "/pairwise.npy").json()["detail"]

    links = http.post("/v1/elections", params={"matrices": True}, json=LARGE, headers=wait).json()["links"]
    matrix = np.load(io.BytesIO(http.get(links["pairwise.npy"]).content))
    assert (matrix[0, :4].tolist(), matrix.sum()) == ([0, 2, 1, 2], 3 * (2048 + 2047))
    assert http.get(links["pairwise"]).json()["matrix"] == matrix.tolist()


def test_a_job_names_the_other_questions_and_reports_on_the_whole_meeting(http, tmp_path):
    file = LUNCH.with_name("annual_meeting.csv")
    asked = {"question": "Chair", "method": "instant_runoff", "filename": file.name}
    job = http.post("/v1/elections", params=asked, content=file.read_bytes()).json()
    assert (job["result"]["title"], job["result"]["other_questions"]) == ("Chair", ["Board"])
    page = http.get(job["links"]["meeting.html"], params={"per_question": "Board:seats=2", "title": "AGM"})
    rules = {"Chair": {"method": "instant_runoff"}, "Board": {"seats": 2}}
    tt.rank_questions(file, rules, title="AGM").save(tmp_path / "meeting.html")
    assert page.content == (tmp_path / "meeting.html").read_bytes()
    assert "Elected: Lindqvist and Haddad" in page.text
    assert http.get(job["links"]["meeting.html"], params={"per_question": "Cook:seats=2"}).status_code == 422
    assert "meeting.html" not in http.post("/v1/elections", content="Ash > Elm").json()["links"]


def test_a_leaderboard_has_the_intervals_of_the_library(http):
    file, rules = LUNCH.with_name("battles.csv"), {"method": "bradley_terry", "resamples": 200, "seed": 4}
    job = http.post("/v1/elections", params=rules, content=file.read_bytes(), headers=PATIENT).json()
    local = tt.rank(tt.read_ballots(file), **rules).report().model_dump()
    assert [job["result"][part] for part in ("scores", "intervals")] == [local["scores"], local["intervals"]]
    assert '"score","low","high","best_place"' in http.get(job["links"]["ranking.csv"]).text


def test_a_very_large_election_keeps_a_small_record_and_gives_the_rest_on_request(http, tmp_path):
    size = 140_000
    ballots = tt.Ballots.from_battles(*np.random.default_rng(0).integers(0, size, (2, 3 * size)), size)
    result = tt.rank(ballots, "copeland", seats=2000)
    with tt.Client(str(http.base_url)) as client:
        job = client.elections.submit(ballots, method="copeland", seats=2000)
        assert job.wait().omitted == result.report().omitted
        assert len(http.get(job.links["self"]).content) < 200_000
        page = job.ask("ranking", offset=size - 3)
        assert page == result.ask("ranking", offset=size - 3)
        assert (len(page.rows), page.next_offset) == (3, None)
        assert job.ask("why", a=page.rows[0].candidate, b="7") == result.why(page.rows[0].candidate, "7")
        job.download("ranking.csv", remote := io.BytesIO())
        result.save(tmp_path / "ranking.csv")
        assert remote.getvalue() == (tmp_path / "ranking.csv").read_bytes()
        assert result.outcome in http.get(job.links["report.html"], headers=PATIENT).text
        assert http.get(job.links["ranking"], params={"limit": 0}).status_code == 422
        assert http.get(f"{job.links['self']}/pairwise.csv").status_code == 404
    refusal = http.post(
        "/v1/elections", params={"from_job": job.id, "unranked": "last"}, headers=PATIENT
    ).json()
    assert (refusal["option"], refusal["choices"]) == ("unranked", ["ignored"])


def test_only_the_ballot_formats_that_work_are_offered(http):
    for text, offered in (
        ("winner,loser\nAsh,Birch\nBirch,Cedar\n", {"json"}),
        ("0.5: Ash > Birch\n0.25: Birch\n", {"json", "blt"}),
        ('{"ballots": [["Ash (Green)", "\\"Birch\\" #2"]]}', {"json", "blt", "abif", "toi"}),
    ):
        job = http.post("/v1/elections", content=text).json()
        for suffix in ("json", "blt", "abif", "toi"):
            assert (f"ballots.{suffix}" in job["links"]) == (suffix in offered)
            assert http.get(f"/v1/elections/{job['id']}/ballots.{suffix}").is_success == (suffix in offered)
    job = http.post("/v1/elections", content="0.1: A > B\n0.2: A > B\n0.3: B > A\n").json()
    assert http.get(job["links"]["pairwise"]).json()["matrix"] == [[0, 0.3], [0.3, 0]]
    assert (
        "level, 0.3 to 0.3" in http.get(job["links"]["why"], params={"a": "A", "b": "B"}).json()["sentence"]
    )
