"""Shared links: what their holder sees, and all that they do not."""

import io
import json
import os
import re
import signal
from itertools import chain

import httpx
import pytest

import tallytree as tt
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError
from tallytree.graphs.report import TreeReport
from tallytree.jobs.problem import Problem
from tallytree_app.api.kinds import ELECTIONS, KINDS, TREES
from tallytree_app.api.shown import OF_A_TREE, OF_AN_ELECTION, shown_problem
from tests.workers.running import ASYNC, PATIENT, children, problem, serving, until

KEY = {"Authorization": "Bearer ash-key"}
# Whatever must stay private has this word in it.
UNSEEN = "unseen"
RANKS = ["1,2,3", "1,3,2", "2,1,3", "3,1,2", "1,2,3", "2,3,1", "1,2,3"]
FORM = (
    "Email Address,unseen remark,Chair [Ash],Chair [Birch],Chair [Cedar],unseen [Oak],unseen [Elm]\n"
    + "".join(
        f"unseen{n}@example.org,unseen words {n},{ranks},{'1,2' if n % 3 else '2,1'}\n"
        for n, ranks in enumerate(RANKS)
    )
)
JUDGES = "Entry,unseen Ann,unseen Bo,unseen Cy\nAsh,1,1,2\nBirch,2,3,1\nCedar,3,2,3\n"
ROADS = "from,to,km,unseen owner\nmill,barn,1,unseen a\nbarn,well,2,unseen b\nmill,well,4,unseen c\n"
UPLOADS = {
    "form": (ELECTIONS, FORM, {"question": "Chair"}),
    "judges": (
        ELECTIONS,
        JUDGES,
        {
            "layout": "row_per_candidate",
            "best": "lowest",
            "columns": ["unseen Ann", "unseen Bo", "unseen Cy"],
        },
    ),
    "roads": (TREES, ROADS, {"weight": "km"}),
}
SHOWN = {"election": OF_AN_ELECTION, "spanning_tree": OF_A_TREE}
ASKED = {"why": {"a": "Ash", "b": "Birch"}, "bottleneck": {"source": "mill", "target": "well"}}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    settings = {"api_keys": "ash-key, elm-key", "max_jobs_per_key": 20}
    with serving(tmp_path_factory.mktemp("locked"), **settings) as service:
        yield service
    assert "Traceback" not in service.log.read_text()


def shared(service, upload="form"):
    """The job as its owner sees it, and a link to it."""
    kind, content, options = UPLOADS[upload]
    job = service.http.post(kind.path, params=options, content=content, headers=KEY | PATIENT).json()
    assert job["status"] == "done", job
    return job, service.http.post(job["links"]["self"] + "/share", headers=KEY).json()["url"]


def all_of(answer):
    return str(answer.headers.raw).encode() + answer.content


@pytest.mark.parametrize("upload", UPLOADS)
def test_the_holder_sees_what_the_owner_does_less_the_upload_and_the_id(locked, upload):
    http, (job, url) = locked.http, shared(locked, upload)
    assert UNSEEN in json.dumps(job)
    seen = http.get(url).json()
    report = ElectionReport if UPLOADS[upload][0] is ELECTIONS else TreeReport
    assert report.model_validate(seen["result"]).reading is None
    for field in job["result"].keys() - {"reading", "options", "other_questions"}:
        assert seen["result"][field] == job["result"][field]
    assert len(seen["links"]) > 10
    for name, link in seen["links"].items():
        answer = http.get(link, params=ASKED.get(name))
        assert answer.status_code == 200, answer.text
        assert UNSEEN.encode() not in all_of(answer) and job["id"].encode() not in all_of(answer), name
        assert (answer.headers["cache-control"], answer.headers["referrer-policy"]) == (
            "no-store",
            "no-referrer",
        )
        own = http.get(job["links"][name], params=ASKED.get(name), headers=KEY)
        if name == "report.html":
            assert "Rules applied" in answer.text and "How the file was read" not in answer.text
            assert own.text.startswith(answer.text.split("Rules applied")[0]) and UNSEEN in own.text
        elif name != "self":
            assert answer.content == own.content, name


@pytest.mark.parametrize("upload", ["form", "roads"])
def test_every_other_route_and_option_is_closed(locked, upload):
    http, kind, (job, url) = locked.http, UPLOADS[upload][0], shared(locked, upload)
    secret, closed = url.rpartition("/")[2], set()
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if not path.startswith(kind.path + "/{id}"):
            continue
        below = path.partition("{id}")[2]
        for method in methods:
            assert http.request(method, path.format(id=secret), headers=KEY).status_code == 404
            if method == "get" and (not below or below[1:] in SHOWN[kind.task].parts):
                for option in chain(kind.options.model_fields, ["from_job", "per_question"]):
                    if option not in SHOWN[kind.task].parts.get(below[1:], ()):
                        assert (
                            "takes no option"
                            in problem(http.get(url + below, params={option: 1}), 422)["detail"]
                        )
            else:
                assert http.request(method, url + below, headers=KEY).status_code in (404, 405)
                closed.add(below[1:])
    assert closed >= {"", "share", "ballots.json" if kind is ELECTIONS else "tree.csv"}
    problem(http.post(kind.path, params={"from_job": secret}, headers=KEY), 404)
    problem(http.get(f"{kind.shared_path}/{job['id']}"), 404)
    other = TREES if kind is ELECTIONS else ELECTIONS
    assert job["id"][:8] not in problem(http.get(f"{other.shared_path}/{secret}"), 404)["detail"]
    assert http.get(url).status_code == 200


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.task)
def test_nothing_that_is_listed_gives_ballots_or_rows(kind):
    for query in kind.queries:
        gives_the_upload = getattr(query, "with_input_rows", False) or re.match("ballots|meeting", query.name)
        assert not (gives_the_upload and query.name in SHOWN[kind.task].parts)
        assert set(SHOWN[kind.task].parts.get(query.name, ())) <= set(query.parameters.model_fields)


def test_the_holder_pages_through_many_graphs_and_asks_about_one(locked):
    edges = "site,from,to,km\nnorth,a,b,1\nsouth,a,b,2\n"
    job = locked.http.post(TREES.path + "?graph_column=site", content=edges, headers=KEY | PATIENT).json()
    url = locked.http.post(job["links"]["self"] + "/share", headers=KEY).json()["url"]
    assert [each["graph"] for each in locked.http.get(url + "/graphs?offset=1").json()["graphs"]] == ["south"]
    assert locked.http.get(url + "/bottleneck?source=a&target=b&graph=south").json()["weakest"]["weight"] == 2


def test_a_job_keeps_its_sites_and_the_holder_sees_no_point_that_was_left_out(locked):
    places = "name,x,y\nmill,0,0\nbarn,4,0\nunseen,2,1\n"
    job = locked.http.post(
        TREES.path + "?layout=points&sites=mill&sites=barn", content=places, headers=KEY | PATIENT
    ).json()
    url = locked.http.post(job["links"]["self"] + "/share", headers=KEY).json()["url"]
    assert not {"clusters", "bottleneck", "uniqueness", "tree.nwk"} & job["links"].keys()
    assert locked.http.get(url).json()["result"]["lower_bound"] == job["result"]["total_weight"] == 4
    own, shown = (
        locked.http.get(path, headers=KEY).text for path in (job["links"]["tree.svg"], url + "/tree.svg")
    )
    assert "joins 2 sites" in own and "joins 2 sites" in shown
    assert 'id="left-out"' in own and 'id="left-out"' not in shown
    problem(locked.http.get(url + "/tree.svg?chosen_only=false"), 422)


def test_pages_and_refusals_name_no_job(locked):
    job, url = shared(locked, "roads")
    first = locked.http.get(f"{url}/edges?limit=1").json()
    assert first["links"]["next"].startswith(httpx.URL(url).path)
    assert locked.http.get(first["links"]["next"]).json()["offset"] == 1
    refused = locked.http.get(f"{url}/bottleneck?source=mill&target=moon")
    assert "moon" in problem(refused, 422)["detail"] and job["id"].encode() not in all_of(refused)


def test_a_fault_in_the_file_is_not_quoted():
    with pytest.raises(InputError) as refusal:
        tt.read_ballots(io.BytesIO(b"unseen > Ash > unseen\n"))
    told = Problem.of_input(refusal.value)
    assert UNSEEN in told.detail and UNSEEN not in shown_problem(told).model_dump_json()


def test_links_last_until_they_are_withdrawn_or_the_job_goes(locked):
    http, (job, first) = locked.http, shared(locked)
    share = job["links"]["self"] + "/share"
    for method in ("POST", "GET", "DELETE"):
        problem(http.request(method, share, headers={"Authorization": "Bearer elm-key"}), 404)
    second = http.post(share, headers=KEY).json()["url"]
    assert first != second and http.get(share, headers=KEY).json() == {"num_links": 2}
    assert [http.get(f"{url}/report.html").status_code for url in (first, second)] == [200, 200]
    assert [http.delete(share, headers=KEY).status_code for _ in "ab"] == [204, 204]
    third = http.post(share, headers=KEY).json()["url"]
    for url in (first, second, f"{first}/report.html"):
        assert "withdrawn" in problem(http.get(url), 404)["detail"]
    assert http.get(third).status_code == 200

    kept = (
        b"".join(file.read_bytes() for file in locked.data_dir.glob("store/*/*.aof"))
        + locked.log.read_bytes()
    )
    assert not any(url.rpartition("/")[2].encode() in kept for url in (first, second, third))
    http.delete(job["links"]["self"], headers=KEY)
    problem(http.get(third), 404)
    assert locked.traces(job["id"]) == []
    redis = locked.context.redis
    assert job["id"].encode() not in map(redis.get, redis.keys("tallytree:link:*"))


def test_holders_fill_only_their_own_few_slots(locked):
    http, (job, url) = locked.http, shared(locked, "roads")
    workers = [info.pid for info in locked.context.worker_registry.live()]
    engines = [engine for worker in workers for engine in children(worker)]
    for engine in engines:
        os.kill(engine, signal.SIGSTOP)
    try:
        answers = [http.get(f"{url}/clusters?threshold={n}", headers=ASYNC) for n in range(30)]
        own = http.post(ELECTIONS.path, content="Ash > Elm", headers=KEY | ASYNC)
        problem(http.post(own.headers["location"] + "/share", headers=KEY), 409)
    finally:
        for engine in engines:
            os.kill(engine, signal.SIGCONT)
    assert [answer.status_code for answer in answers] == [202] * 16 + [429] * 14
    assert not any(job["id"].encode() in all_of(answer) for answer in answers)
    until(lambda: http.get(f"{url}/clusters?threshold=29").status_code == 200)


def test_the_client_shares_and_withdraws(locked):
    with tt.Client(str(locked.http.base_url), key="ash-key") as client:
        job = client.elections.submit(io.BytesIO(b"Ash > Elm"))
        url = job.share()
        assert locked.http.get(url).json()["result"]["winners"] == ["Ash"]
        job.unshare()
    problem(locked.http.get(url), 404)


def test_without_keys_jobs_are_listed_to_this_machine_alone(tmp_path):
    with serving(tmp_path, workers=0) as service:
        for host in ("localhost:8000", "127.0.0.1", "[::1]:8000", "vote.localhost"):
            assert service.http.get(ELECTIONS.path, headers={"Host": host}).status_code == 200
        for headers in (
            {"Host": "192.0.2.1"},
            {"X-Forwarded-For": "127.0.0.1"},
            {"X-Forwarded-Proto": "https"},
            {"Forwarded": "for=192.0.2.1"},
            {"Via": "1.1 proxy"},
        ):
            assert "not listed" in problem(service.http.get(ELECTIONS.path, headers=headers), 403)["detail"]


def test_behind_a_proxy_a_link_is_whole_opens_the_page_and_expires(tmp_path):
    outside = {"Host": "vote.example", "X-Forwarded-Proto": "https"}
    with serving(tmp_path, root_path="/votes", allowed_hosts="vote.example", retention_seconds=4) as service:
        http = service.http
        job = http.post(ELECTIONS.path, content="Ash > Elm", headers=PATIENT).json()
        url = http.post(job["links"]["self"] + "/share", headers=outside).json()["url"]
        found = re.fullmatch(r"https://vote\.example(/votes/v1/shared/elections/(\w{40}))", url)
        path, secret = found.groups()
        assert http.get(path).json()["links"]["why"] == f"{path}/why"
        opened = http.get(path, headers={"Accept": "text/html,*/*"})
        assert opened.headers["location"] == f"/votes/#shared/elections/{secret}"
        problem(http.get(ELECTIONS.path), 403)
        until(lambda: not service.traces(job["id"]))
        problem(http.get(path), 404)
        assert service.context.redis.keys("tallytree:link*") == []
