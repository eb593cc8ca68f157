"""One job for all contests of a file."""

import io
import json

import httpx
import pytest

import tallytree as tt
from tallytree.elections.meetings.report import MeetingReport
from tallytree.jobs.record import JobSpec
from tallytree_workers.tasks import perform
from tallytree_workers.tasks.job import NotQuick
from tests.elections.meetings.runs import file_of, lines_of, random_runs
from tests.paths import ROOT
from tests.workers.running import PATIENT, problem

MEETING = ROOT / "examples" / "annual_meeting.csv"
RULES = {"per_question": ["Board:seats=2", "Chair:strength=margin"], "title": "AGM"}
OF_THE_RUN = {"timings", "backend", "backend_reason"}
# Whatever a shared link must not show has the word unseen in it.
FORM = "Email Address,unseen remark,Chair [Ash],Chair [Elm],Board [Oak],Board [Fir]\n" + "".join(
    f"unseen{n}@example.org,unseen words {n},{ranks}\n"
    for n, ranks in enumerate(["1,2,1,2"] * 2 + ["2,1,2,1"])
)


def polls(count):
    """A long table. Poll n is won by Ash n."""
    rows = (
        f"Poll {n},v{voter},{name} {n},{rank}\n"
        for n in range(count)
        for voter in range(2)
        for rank, name in enumerate(("Ash", "Elm"), 1)
    )
    return ("question,voter,candidate,rank\n" + "".join(rows)).encode()


@pytest.fixture(scope="module")
def client(service):
    with tt.Client(str(service.http.base_url)) as client:
        yield client


@pytest.fixture(scope="module")
def job(client):
    return client.elections.submit(MEETING, all_questions=True, **RULES)


def downloaded(job, name, **parameters):
    job.download(name, file := io.BytesIO(), **parameters)
    return file.getvalue()


def written(meeting, name):
    meeting.write(file := io.BytesIO(), name)
    return file.getvalue()


def test_the_job_holds_each_contests_rules_and_gives_the_librarys_files(job):
    local, result = tt.rank_questions(MEETING, filename=MEETING.name, **RULES), job.wait()
    assert (result.title, result.num_contests) == ("AGM", 2)
    assert [(each.options.seats, each.options.strength) for each in result.contests] == [
        (None, "margin"),
        (2, "winning_votes"),
    ]
    for own, other in zip(job.contests(), local.report().contests, strict=True):
        assert own.model_dump(exclude=OF_THE_RUN) == other.model_dump(exclude=OF_THE_RUN)
    for name in ("meeting.html", "ranking.csv"):
        assert downloaded(job, name) == written(local, name)


@pytest.mark.parametrize("more", [{"title": "Spring"}, {"per_question": ["boa:seats=3"]}], ids=str)
def test_the_report_takes_another_title_or_more_rules(job, more):
    per_question = RULES["per_question"] + more.get("per_question", [])
    local = tt.rank_questions(MEETING, **RULES | more | {"per_question": per_question})
    assert downloaded(job, "meeting.html", **more) == written(local, "meeting.html")


def test_a_contest_that_is_counted_in_rounds_has_their_download(client, job):
    by_rounds = client.elections.submit(
        MEETING, all_questions=True, per_question=["Board:seats=2", "Board:method=meek_stv"]
    )
    assert b"having reached the quota" in downloaded(by_rounds, "rounds.csv", question="Board")
    for other, question in ((by_rounds, "Chair"), (job, "Board")):
        with pytest.raises((tt.InputError, tt.ServiceError), match="not counted in rounds"):
            downloaded(other, "rounds.csv", question=question)


def test_a_contest_is_asked_like_an_election(job, tmp_path):
    board = tt.rank_questions(MEETING, **RULES).results["Board"]
    assert job.ask("why", question="boa", a="Haddad", b="Novak") == board.why("Haddad", "Novak")
    assert job.ask("analysis", question="Board") == board.ask("analysis")
    for name in ("report.html", "ranking.csv", "strongest_paths.csv", "ballots.blt"):
        board.save(tmp_path / name)
        assert downloaded(job, name, question="Board") == (tmp_path / name).read_bytes(), name


def test_what_does_not_fit_the_job_is_refused(http, client, job):
    job.wait()
    assert problem(http.get(job.links["report.html"]), 422)["option"] == "question"
    assert "Chair" in problem(http.get(job.links["report.html"], params={"question": "Cook"}), 422)["detail"]
    assert "TREC" in problem(http.get(job.links["self"] + "/run.trec"), 404)["detail"]
    assert "pairwise.json" in problem(http.get(job.links["self"] + "/pairwise"), 404)["detail"]
    one = client.elections.submit(MEETING, question="Chair", all_questions=False)
    assert one.wait().winners == ["Okafor"] and b"Okafor" in downloaded(one, "ballots.blt")
    assert (
        problem(http.get(one.links["report.html"], params={"question": "Board"}), 422)["option"] == "question"
    )
    assert "all_questions" in problem(http.get(one.links["self"] + "/contests"), 404)["detail"]
    with pytest.raises(tt.InputError, match="all_questions"):
        next(one.contests())
    with pytest.raises(tt.InputError, match="only one contest"):
        client.elections.submit(MEETING, per_question=["Board:seats=2"])
    with pytest.raises(tt.InputError, match='in the question "Chair"'):
        job.recount(seats=4).wait()
    with pytest.raises(tt.InputError, match="2 questions"):
        job.recount(all_questions=False).wait()


def test_a_recount_stays_a_meeting_and_reads_each_contest_as_before(client):
    own = {"Chair": {"best": "highest"}, "Board": {"seats": 2}}
    job = client.elections.submit(io.BytesIO(FORM.encode()), all_questions=True, per_question=own)
    again = job.recount(per_question={"Board": {"exclude": ["Oak"]}}).wait()
    assert [(each.winners, each.elected) for each in again.contests] == [(["Elm"], None), (["Fir"], None)]
    assert job.recount(per_question=None).wait().contests[0].winners == ["Ash"]
    assert job.recount(question="Board").wait().winners == ["Oak"]


def test_contests_past_the_first_hundred_are_paged_and_searched(client):
    job = client.elections.submit(io.BytesIO(polls(112)), all_questions=True)
    assert (job.wait().num_contests, len(job.result.contests)) == (112, 100)
    assert [each.winners for each in job.contests()] == [[f"Ash {n}"] for n in range(112)]
    page = job.ask("contests", search="poll 11", limit=2)
    assert (page.num_contests, page.next_offset) == (3, 2)
    assert [each.question for each in page.contests] == ["Poll 11", "Poll 110"]
    assert job.ask("contests", offset=112).contests == []
    assert downloaded(job, "ranking.csv").count(b"\n") == 1 + 2 * 112


def test_runs_are_offered_for_fusing_and_give_the_librarys_run(client):
    lines = lines_of(random_runs(1, queries=30))
    with pytest.raises(tt.InputError) as refusal:
        (refused := client.elections.submit(file_of(lines))).wait()
    rules = {"method": "rrf", "rrf_k": 10, "per_question": ["q7:rrf_k=1"]}
    job = refused.recount(**refusal.value.readings[0].options, **rules)
    local = tt.rank_questions(file_of(lines), **rules)
    for name in ("run.trec", "ranking.csv"):
        assert downloaded(job, name) == written(local, name)
    seen = httpx.get(job.share()).json()
    assert [each["options"]["rrf_k"] for each in seen["result"]["contests"][6:8]] == [10, 1]
    assert "run.trec" in seen["links"]


def test_the_quick_worker_passes_a_long_meeting_on(service):
    context, job = service.context, service.http.post("/v1/elections", content=polls(200)).json()["job"]
    spec: JobSpec = context.jobs.get(job).spec.model_copy(
        update={"options": {"all_questions": True, "resamples": 5000}}
    )
    with pytest.raises(NotQuick):
        perform(spec, context, quick=True)


def test_a_shared_link_shows_every_contest_and_nothing_of_the_upload(http):
    rules = {"all_questions": True, "per_question": ["Board:seats=2", "Board:no_mark=unseen"]}
    job = http.post("/v1/elections", params=rules, content=FORM, headers=PATIENT).json()
    assert "unseen" in json.dumps(job["result"])
    assert "unseen" in http.get(job["links"]["meeting.html"]).text
    url = http.post(job["links"]["self"] + "/share").json()["url"]
    seen = http.get(url).json()
    assert MeetingReport.model_validate(seen["result"]).contests[1].elected == ["Oak", "Fir"]
    assert {"contests", "meeting.html", "report.html", "why"} <= seen["links"].keys()
    for name, link in seen["links"].items():
        asked = {} if name in ("self", "contests", "meeting.html") else {"question": "Board"}
        answer = http.get(link, params=asked | ({"a": "Oak", "b": "Fir"} if name == "why" else {}))
        assert answer.status_code == 200, answer.text
        assert b"unseen" not in answer.content and job["id"].encode() not in answer.content, name
    assert http.get(url + "/contests").json()["contests"] == seen["result"]["contests"]
    page = http.get(url + "/meeting.html").text
    assert page.count("Rules applied") == 2 and "Elected: Oak and Fir" in page
    for closed in ("per_question", "title"):
        problem(http.get(url + "/meeting.html", params={closed: "Board:seats=1"}), 422)
    problem(http.get(url + "/ballots.json", params={"question": "Board"}), 404)
