"""Keys, owners, and pages on other sites."""

import re

import pytest

from tests.workers.running import ASYNC, PATIENT, problem, run, serving

ASH, ELM = ({"Authorization": f"Bearer {key}"} for key in ("ash-key", "elm-key"))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("locked"), api_keys="ash-key, elm-key") as service:
        yield service


def test_every_route_but_health_needs_a_key(locked):
    document = locked.http.get("/openapi.json").json()
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            public = path in ("/healthz", "/readyz")
            assert ("security" not in route) == public
            for headers in ({}, {"Authorization": "Bearer ash"}, {"Authorization": "Basic ash-key"}):
                answer = locked.http.request(method, re.sub(r"{\w+}", "1", path), headers=headers)
                assert answer.status_code == (200 if public else 401), (method, path)
                assert public or answer.headers["www-authenticate"] == "Bearer"
    for page in ("/", "/docs"):
        assert locked.http.get(page, follow_redirects=True).status_code == 200


def test_a_stranger_is_refused_before_the_body_is_read(locked):
    with locked.begin_upload(10**9) as client:
        assert client.recv(12) == b"HTTP/1.1 401"


@pytest.mark.parametrize(
    ("path", "content"),
    [("/v1/elections", "Ash > Elm"), ("/v1/spanning-trees", '{"edges": [["a", "b", 1]]}')],
)
def test_a_job_belongs_to_its_key(locked, path, content):
    http, same = locked.http, PATIENT | {"Idempotency-Key": "1"}
    job = http.post(path, content=content, headers=ASH | same).json()
    assert re.fullmatch("[0-9a-f]{32}", job["id"])
    for link in job["links"].values():
        problem(http.get(link, headers=ELM), 404)
    problem(http.delete(job["links"]["self"], headers=ELM), 404)
    problem(http.post(path, params={"from_job": job["id"]}, headers=ELM), 404)
    assert http.get(path, headers=ELM).json()["jobs"] == []
    assert http.post(path, content=content, headers=ELM | same).json()["id"] != job["id"]
    assert [each["id"] for each in http.get(path, headers=ASH).json()["jobs"]] == [job["id"]]
    assert http.get(job["links"]["self"], headers=ASH).json() == job
    stored = b"".join(file.read_bytes() for file in locked.data_dir.glob("store/*/*.aof"))
    assert job["id"].encode() in stored and b"ash-key" not in stored + locked.log.read_bytes()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        {"Host": "other.example", "Origin": "http://other.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.other.example:8000", "Sec-Fetch-Dest": "document"},
        {"Host": "[::1"},
    ],
)
def test_without_keys_another_site_can_neither_start_nor_read_jobs(http, headers):
    link = http.post("/v1/elections", content="Ash > Elm").json()["links"]["self"]
    for method, path in [
        ("POST", "/v1/elections"),
        ("GET", "/v1/elections"),
        ("GET", link),
        ("DELETE", link),
    ]:
        answer = http.request(method, path, headers=headers)
        problem(answer, 403)
        assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "vote.localhost"])
def test_without_keys_its_own_page_and_a_followed_link_get_in(http, host):
    own = {"Host": host, "Origin": f"http://{host}"}
    link = http.post("/v1/elections", content="Ash > Elm", headers=own).json()["links"]["self"]
    followed = {"Host": host, "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert http.get(link, headers=followed).status_code == 200
    problem(http.post("/v1/elections", content="Ash > Elm", headers=followed), 403)


def test_reach_beyond_loopback_needs_keys_or_the_flag(tmp_path):
    for settings in ({"host": "0.0.0.0"}, {"published_host": "0.0.0.0"}, {"api_keys": " , "}):
        refused = run("serve", "--port", 0, "--data-dir", tmp_path, **settings)
        assert refused.returncode and "TALLYTREE_API_KEYS" in refused.stderr
    with serving(
        tmp_path, workers=0, published_host="0.0.0.0", allow_anonymous=1, allowed_hosts="Vote.example"
    ) as service:
        assert service.http.get("/metrics", headers={"Host": "vote.example:80"}).status_code == 200
        assert "not listed" in problem(service.http.get("/v1/elections"), 403)["detail"]
        mine, _ = (service.http.post("/v1/elections", content="a > b", headers=ASYNC).json() for _ in "ab")
        named = service.http.get("/v1/elections", params={"id": [mine["id"], "0" * len(mine["id"])]})
        assert [job["id"] for job in named.json()["jobs"]] == [mine["id"]]


def test_a_file_name_becomes_neither_a_path_nor_a_header(service):
    name = '../../escaped"\r\nSet-Cookie: a=b.txt'
    answer = service.http.post("/v1/elections", params={"filename": name}, content="Ash > Elm")
    job = answer.json()
    download = service.http.get(job["links"]["ranking.csv"])
    assert job["result"]["options"]["filename"] == name
    assert "escaped" not in str(answer.headers.raw + download.headers.raw)
    assert not list(service.data_dir.parent.rglob("escaped*"))
