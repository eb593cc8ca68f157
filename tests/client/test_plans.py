"""A file's reading through the real service: its options, its plan, and what it keeps secret."""

import io
import json

import pytest

import tallytree as tt
from tallytree.jobs.keys import job_key
from tests.io.sniff.test_readings import FILES, FOLDER, READ, right_report
from tests.workers.running import PATIENT, problem

PATHS = {"elections": "/v1/elections", "graphs": "/v1/spanning-trees"}
ANSWERED = [file for file in FILES if file.values[1]["must"] in ("read", "ask", "convention")]
TWO_EDGES = b"from,to,km,note\na,b,1,old\na,b,1,new\n"
POINTS = b"Voter,Oak,Elm,Pine\nAna,2,1,3\nBo,2,1,3\nCy,1,3,2\n"
WORDS = b"Voter,Oak,Elm\nAna,gut,mies\nBo,gut,mies\nCy,mies,gut\nDi,gut,egal\n"
GRID = "Email Address,Rank [Oak],Rank [Elm]\nsecret1@example.org,1,2\nsecret1@example.org,2,1\n"


@pytest.fixture
def client(http):
    with tt.Client(str(http.base_url)) as client:
        yield client


def outcome(result):
    return [result.get(part) for part in ("ranking", "num_voters", "num_ballots", "edges", "total_weight")]


def store_reading(service, job, change):
    """As a version of tallytree that read the file otherwise would have stored it."""
    result = json.loads(service.context.jobs.get(job.id).result)
    change(result["reading"])
    service.context.redis.hset(job_key(job.id), "result:0", json.dumps(result))


def downloaded(job, name):
    job.download(name, file := io.BytesIO())
    return file.getvalue().decode()


@pytest.mark.parametrize(("kind", "entry"), ANSWERED)
def test_the_plan_gives_the_same_result_under_strict(client, http, kind, entry):
    jobs, file = (
        client.elections if kind == "elections" else client.spanning_trees,
        FOLDER / kind / entry["file"],
    )
    job = jobs.submit(file, **entry["options"] | right_report(kind, entry, entry["settled_by"]).reading.plan)
    first = job.wait()
    options = entry["options"] | first.reading.plan | {"strict": True}
    recounted = job.recount(**options).wait().model_dump()
    posted = http.post(PATHS[kind], params=options, content=file.read_bytes(), headers=PATIENT).json()[
        "result"
    ]
    assert outcome(recounted) == outcome(posted) == outcome(first.model_dump())
    assert recounted["reading"]["plan"] == posted["reading"]["plan"] == first.reading.plan


@pytest.mark.parametrize(
    ("table", "query", "voters", "winner"),
    [
        (POINTS + b"Di,3,2,1\n", "skip_lines=3&skip_lines=5", 2, "Oak"),
        (POINTS + b"Total,5,5,8\n", "skip_lines=none&best=lowest", 4, "Elm"),
        (WORDS, "marks=mies&marks=gut&no_mark=egal", 4, "Oak"),
        (
            b"1st,2nd,3rd\n" + b"Elm,Nil,Oak\nNil,Oak,Elm\n" * 3 + b"Nil,Nil,Nil\n",
            "no_mark=&skip_lines=8",
            6,
            "Nil",
        ),
    ],
)
def test_a_list_repeats_its_parameter(http, table, query, voters, winner):
    result = http.post(f"/v1/elections?{query}", content=table, headers=PATIENT).json()["result"]
    assert result["num_voters"] == voters and winner in result["winners"]
    for option, value in (pair.split("=") for pair in query.split("&")):
        assert value in str(result["reading"]["plan"][option])


def local_outcome(kind, file, options):
    try:
        return READ[kind](file, **options).reading.plan
    except tt.InputError as refusal:
        return refusal.readings


@pytest.mark.parametrize(("kind", "entry"), FILES)
def test_each_offered_reading_is_followed_as_in_the_library(client, http, kind, entry):
    file = FOLDER / kind / entry["file"]
    if not isinstance(readings := local_outcome(kind, file, {}), list):
        return
    job = (client.elections if kind == "elections" else client.spanning_trees).submit(file)
    with pytest.raises(tt.InputError) as caught:
        job.wait()
    assert list(caught.value.readings) == readings
    for offered in readings:
        sent = {"params": {"from_job": job.id}, "json": offered.options, "headers": PATIENT}
        posted = http.post(PATHS[kind], **sent).json()
        try:
            followed = job.recount(**offered.options).wait().reading.plan
            assert posted["result"]["reading"]["plan"] == followed
        except tt.InputError as further:
            followed = further.readings
            assert posted["readings"] == [each.model_dump() for each in followed]
        assert followed == local_outcome(kind, file, offered.options)


def test_lists_that_are_too_long_for_an_address(client):
    loci = [f"Salmonella_locus_{number:05}" for number in range(3000)]
    rows = [
        ["sample", "year", *loci],
        *([f"s{n}", str(2020 + n), *[str(n % 2 + 1)] * 3000] for n in range(3)),
    ]
    table = "\n".join(map("\t".join, rows)).encode()
    job = client.spanning_trees.submit(io.BytesIO(table), metric="hamming")
    with pytest.raises(tt.InputError) as caught:
        job.wait()
    options = caught.value.readings[0].options
    assert options["coordinates"] == [f"{loci[0]}..{loci[-1]}"]
    options["coordinates"] = loci
    assert job.recount(**options).recount(maximum=False).wait().total_weight == 3000
    again = client.spanning_trees.submit(io.BytesIO(table), metric="hamming", filename="loci.tsv", **options)
    assert (again.wait().total_weight, again.options["filename"]) == (3000, "loci.tsv")

    ballots = client.elections.submit(io.BytesIO(POINTS + b"Di,3,2,1\n" * 500))
    assert ballots.recount(skip_lines=range(5, 505), no_mark=[""], header=True).wait().num_voters == 3


@pytest.mark.parametrize(
    ("body", "status"),
    [("[1]", 422), ("{", 422), ('{"seats": []}', 422), ('{"ballots": []}', 422), (" " * 2_000_000, 413)],
    ids=["a list", "cut short", "a bad value", "a file", "too long"],
)
def test_options_in_the_body_are_checked(client, http, body, status):
    asked = {"from_job": client.elections.submit(io.BytesIO(POINTS)).id}
    typed = {"Content-Type": "application/json"}
    problem(http.post("/v1/elections", params=asked, content=body, headers=typed), status)


def test_a_meetings_reading_is_for_one_contest(client):
    table = b"Chair [Ash],Chair [Elm],Points [Fir],Points [Oak]\n1,2,1,2\n1,2,1,2\n2,1,2,1\n"
    job = client.elections.submit(io.BytesIO(table), question="Chair")
    with pytest.raises(tt.InputError) as caught:
        job.download("meeting.html", io.BytesIO(), per_question=["Chair:title=Head"])
    offered = caught.value.readings[0]
    assert offered.text == 'In the question "Points" only: The highest number is best.'
    assert offered.options == {"per_question": ["Chair:title=Head", "Points:best=highest"]}
    job.download("meeting.html", page := io.BytesIO(), **offered.options)
    assert b"Winner: Ash" in page.getvalue() and b"Winner: Oak" in page.getvalue()


def test_a_report_states_a_convention_as_a_fact(client):
    page = downloaded(client.elections.submit(io.BytesIO(POINTS)), "report.html")
    assert 'class="facts">1 is the first choice.</p>' in page and "Assumed" not in page


def as_stored_earlier(service, job, plan, **given):
    """As a release left it that read the file with only these options. The first stored no plan."""
    store_reading(service, job, lambda reading: reading.update(plan=plan) if plan else reading.pop("plan"))
    spec = service.context.jobs.get(job.id).spec
    bare = spec.model_copy(update={"options": {"filename": spec.options["filename"], **given}})
    service.context.redis.hset(job_key(job.id), "order", bare.model_dump_json())
    return job.refresh()


# The plans are those that the last release stored. It asked about none of these files.
TEXT = {"encoding": "utf-8", "delimiter": "comma", "header": True, "header_line": 1, "format": "table"}
GRID_COLUMNS = [f"Vergib Punkte (4 = am besten) [{name}]" for name in ("Oak", "Elm", "Pine", "Yew")]
EARLIER_ELECTIONS = {
    "punkte_grid.csv": (
        {"best": "lowest"},
        {"layout": "rank_per_candidate", "columns": GRID_COLUMNS, "count": "none", "voter": "none"},
    ),
    "lower_is_better.csv": (
        {"best": "highest", "lower_is_better": ["none"]},
        {
            "layout": "row_per_candidate",
            "label": "model",
            "columns": ["accuracy", "latency_ms", "error_rate", "cost_usd"],
        },
    ),
}


@pytest.mark.parametrize("has_plan", [True, False])
@pytest.mark.parametrize("name", EARLIER_ELECTIONS)
def test_an_election_that_was_stored_on_an_assumption_reads_as_before(client, service, name, has_plan):
    answers, columns = EARLIER_ELECTIONS[name]
    job = client.elections.submit(FOLDER / "elections" / name, **answers)
    ranking, ballots = job.wait().ranking, downloaded(job, "ballots.json")
    plan = TEXT | columns | {"comment": "#", "best": answers["best"]}
    as_stored_earlier(service, job, has_plan and plan)
    assert client.elections.get(job.id).options == {"filename": name}
    again = tt.read_ballots(io.BytesIO(downloaded(job, "ballots.abif").encode()))  # no kept answer has it
    assert tt.schulze(again).ranking == ranking
    (recounted := job.recount(seats=1)).wait()
    again = recounted.recount()
    assert (again.wait().ranking, downloaded(again, "ballots.json")) == (ranking, ballots)
    assert not [warning for warning in again.wait().warnings if "no effect" in warning]
    with pytest.raises(tt.InputError):  # it is told to read the file in another way
        job.recount(header=True).wait()


@pytest.mark.parametrize("has_plan", [True, False])
def test_a_tree_that_was_stored_on_an_assumption_reads_as_before(client, service, has_plan):
    job = client.spanning_trees.submit(FOLDER / "graphs" / "name_in_two_cases.csv", ignore_case=False)
    job.wait()
    plan = TEXT | {"comment": "#%", "layout": "edges", "source": "from", "target": "to", "weight": "km"}
    as_stored_earlier(service, job, has_plan and plan)
    assert "Mill,well,9" in downloaded(job, "tree.csv").replace('"', "")
    assert job.recount().wait().total_weight == 18
    assert job.recount(maximum=True).wait().num_vertices == 5


def test_a_meeting_that_was_stored_on_an_assumption_keeps_its_own_contest(client, service):
    table = b"Chair [Ash],Chair [Elm],Points [Fir],Points [Oak]\n1,2,1,2\n1,2,1,2\n2,1,2,1\n"
    job = client.elections.submit(io.BytesIO(table), filename="agm.csv", question="Points", best="lowest")
    as_stored_earlier(service, job, job.wait().reading.plan, question="Points")
    assert "Winner: Fir" in downloaded(job, "meeting.html")


def test_a_refusal_has_the_reading_and_a_recount_changes_it(client):
    job = client.elections.submit(io.BytesIO(POINTS), strict=True)
    with pytest.raises(tt.InputError) as caught:
        job.wait()
    with pytest.raises(tt.InputError) as local:
        tt.read_ballots(io.BytesIO(POINTS), strict=True)
    assert caught.value.reading == local.value.reading
    [assumed] = caught.value.reading.assumptions
    winners = {best: job.recount(best=best, strict=True).wait().winners for best in assumed.choices}
    assert winners == {"lowest": ["Elm"], "highest": ["Pine"]}


@pytest.mark.parametrize(
    ("change", "first"),
    [
        (lambda reading: reading["plan"].update(best="highest"), "Pine"),
        (lambda reading: reading.pop("plan"), "Elm"),
    ],
)
def test_ballots_are_read_again_by_the_stored_plan_or_else_sniffed(client, service, change, first):
    job = client.elections.submit(io.BytesIO(POINTS))
    job.wait()
    store_reading(service, job, change)
    ballots = json.loads(downloaded(job, "ballots.json"))["ballots"]
    assert max(ballots, key=lambda ballot: ballot["count"])["ranking"][0] == first


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda reading: reading["plan"].update(skip_lines=[2]), "new"),
        (lambda reading: reading.pop("plan"), "old"),
    ],
)
def test_edges_are_read_again_by_the_stored_plan_or_else_sniffed(client, service, change, note):
    job = client.spanning_trees.submit(io.BytesIO(TWO_EDGES), skip_lines=[3])
    job.wait()
    store_reading(service, job, change)
    assert note in downloaded(job, "tree.csv")


def test_no_download_comes_from_a_file_that_now_reads_differently(client, service):
    job = client.spanning_trees.submit(io.BytesIO(TWO_EDGES))
    job.wait()
    store_reading(service, job, lambda reading: reading["plan"].update(skip_lines=[2]))
    with pytest.raises(tt.InputError, match="send it again"):
        downloaded(job, "tree.csv")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (GRID, {}),
        (GRID, {"repeats": "last"}),
        (GRID, {"strict": True}),
        (GRID + "secret2@example.org,1,what\n", {}),
        (GRID + "secret2@example.org,1,2,3\n", {}),
        (GRID, {"count": "Email Address"}),
        (GRID, {"question": "Chair"}),
        (GRID, {"columns": "Ash"}),
        ("secret1@example.org,Oak,Elm\nsecret2@example.org,Elm,Oak\n", {}),
        ("Who,1st,2nd\nsecret1,Oak,Elm\nsecret1,Elm,Oak\n", {"voter": "Who"}),
        ("Who,1st,2nd\nsecret1,Oak,Oak\nsecret2,Elm,Oak\n", {"voter": "Who"}),
        ("Who,Oak,Elm\nsecret1,1,2\nsecret2,2,1\n", {"voter": "Who"}),
        ("Entry,Judge 1,Judge 2\nsecret1,1,2\nsecret2,2,1\n", {"voter": "Entry"}),
        ("Who,Oak,Elm\nsecret1,1,2\nsecret2,2,1\n", {"voter": "Who", "columns": ["Who", "Oak"]}),
        ("Who,ranking\nsecret1,Oak > Elm\nsecret2,Elm > > Oak > Elm\n", {"voter": "Who"}),
        ("voter,candidate,rank\nsecret1,Oak,1\nsecret1,Elm,2\nsecret2,Elm,1\n", {}),
        ("voter,candidate,score\nsecret1,Oak,1\nsecret1,Oak,2\nsecret2,Elm,1\n", {}),
        ("voter,model_a,model_b,winner\nsecret1,Oak,Elm,Oak\nsecret2,Oak,Elm,Fir\n", {"voter": "voter"}),
    ],
)
def test_no_voter_reaches_a_result_a_refusal_or_the_log(http, service, table, options):
    answer = http.post("/v1/elections", params=options, content=table, headers=PATIENT)
    if answer.status_code == 200:
        links = answer.json()["links"].items()
    else:
        links = [("self", f"/v1/elections/{problem(answer, 422)['job']}")]
    texts = [answer.text, *(http.get(link).text for name, link in links if name != "why")]
    assert not [text for text in [*texts, service.log.read_text()] if "secret" in text]


def test_a_recount_keeps_the_reading_of_the_file(client):
    ballots = io.BytesIO(b"Ash,Elm,Shares\n1,2,900\n2,1,100\n2,1,150\n")
    job = client.elections.submit(ballots, count="Shares", seats=1)
    again = job.recount(method="copeland").wait()
    assert (again.winners, again.num_voters, again.elected) == (["Ash"], 1150, None)
