"""A file's reading through the real service: its options, its plan, and what it keeps secret."""

import io
import json

import pytest

import tallytree as tt
from tallytree.jobs.keys import job_key
from tests.test_readings import FILES, FOLDER
from tests.workers.running import PATIENT, problem

PATHS = {"elections": "/v1/elections", "graphs": "/v1/spanning-trees"}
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


@pytest.mark.parametrize(("kind", "entry"), [f for f in FILES if f.values[1]["must"] != "read_or_refuse"])
def test_the_plan_gives_the_same_result_under_strict(client, http, kind, entry):
    jobs, file = (
        client.elections if kind == "elections" else client.spanning_trees,
        FOLDER / kind / entry["file"],
    )
    job = jobs.submit(file, **entry["options"] | entry["settled_by"])
    first = job.wait()
    options = first.reading.plan | {"strict": True}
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
    job = client.spanning_trees.submit(io.BytesIO(b"from,to,km,note\na,b,1,old\na,b,1,new\n"))
    job.wait()
    store_reading(service, job, change)
    assert note in downloaded(job, "tree.csv")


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
