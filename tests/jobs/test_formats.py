"""Data that an earlier or a later version stored."""

import io
import json
import shutil
from functools import partial
from pathlib import Path

import geopandas
import pytest

import tallytree as tt
from tallytree.graphs.forest_file import write_forest
from tallytree.jobs.files import FOREST
from tallytree.jobs.record import JobSpec
from tallytree.jobs.store import job_key
from tallytree.stored_format import FORMAT_VERSION
from tests.graphs.formats.maps.drawn import UTM, geojson
from tests.jobs.write_data_folder import BALLOTS, LINKS, ROADS, SETTINGS, SIGNED, post
from tests.workers.running import PATIENT, WIDE, problem, serving, until


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1))
def service(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    shutil.copytree(Path(__file__).parent / f"format_{request.param}", folder, dirs_exist_ok=True)
    with serving(folder, **SETTINGS) as service:
        service.http.headers.update(SIGNED)
        yield service


def test_a_data_folder_of_each_format_opens(service):
    http = service.http
    listed = [*http.get("/v1/elections").json()["jobs"], *http.get("/v1/spanning-trees").json()["jobs"]]
    jobs = {job["filename"]: http.get(job["links"]["self"], headers=PATIENT).json() for job in listed}
    election, tree = jobs["done.txt"], jobs["roads.csv"]
    assert election["result"]["ranking"] == [["Ash"], ["Birch"], ["Cedar"]]
    pairwise = {"candidates": ["Ash", "Birch", "Cedar"], "matrix": [[0, 6, 4], [3, 0, 7], [5, 2, 0]]}
    assert http.get(election["links"]["pairwise"]).json() == pairwise
    assert [edge["weight"] for edge in http.get(tree["links"]["edges"]).json()["edges"]] == [1.5, 2]
    assert [column["name"] for column in tree["result"]["reading"]["columns"]] == [
        "source",
        "target",
        "weight",
    ]
    assert jobs["failed.txt"]["error"]["line"] == 1
    assert jobs["queued.txt"]["result"]["winners"] == ["Elm"]

    with tt.Client(str(http.base_url), SIGNED["Authorization"].split()[1]) as client:
        assert client.elections.get(election["id"]).wait().reading.assumptions == []
        assert client.spanning_trees.get(tree["id"]).wait().total_weight == 3.5
    assert "Winner: Ash" in http.get(election["links"]["report.html"]).text
    assert "Cedar" in http.get(election["links"]["ranking.csv"]).text
    assert "well" in http.get(tree["links"]["tree.csv"]).text
    assert post(service, "/v1/elections", "done.txt", BALLOTS).json()["id"] == election["id"]
    again = http.post("/v1/elections", params={"from_job": election["id"], "exclude": "Birch"})
    assert again.json()["result"]["winners"] == ["Cedar"]


@pytest.mark.parametrize("service", range(3, FORMAT_VERSION + 1), indirect=True)
def test_jobs_that_keep_parts_of_their_own_open(service):
    http, get = service.http, partial(service.http.get, headers=PATIENT)
    listed = [*get("/v1/elections").json()["jobs"], *get("/v1/spanning-trees").json()["jobs"]]
    links = {job["filename"]: get(job["links"]["self"]).json()["links"] for job in listed}
    assert '"Board",2,"Yew","elected"' in get(links["meeting.csv"]["ranking.csv"]).text
    secret = (service.data_dir / LINKS).read_text().strip()
    shared = http.get(f"/v1/shared/elections/{secret}", headers={"Authorization": ""}).json()["result"]
    assert [each["elected"] for each in shared["contests"]] == [None, ["Fir", "Yew"]]
    assert get(links["battles.csv.gz"]["ranking.csv"]).text.count("\n") == 1 + 131_074
    assert get(links["days.csv"]["graphs.csv"]).text.splitlines()[2] == '"Tue",3,1,6'
    plan = geopandas.read_file(io.BytesIO(get(links["district.geojson"]["tree.gpkg"]).content))
    assert (plan.crs, sorted(plan.length)) == (UTM, [5, 70])
    clusters = get(links["spots.csv"]["clusters.csv"], params={"min_cluster_size": 3}).text
    assert [line.split(",")[1] for line in clusters.splitlines()[1:]] == list("000111")


def test_a_job_that_was_counted_as_stv_opens_as_schulze_stv(service):
    http, jobs = service.http, service.context.jobs
    job = http.post("/v1/elections?method=schulze_stv&seats=2", content=BALLOTS, headers=PATIENT).json()
    fields = ["order", "result:0"]
    as_then = [part.replace(b'"schulze_stv"', b'"stv"') for part in jobs.read(job["id"], fields)]
    assert all(b'"stv"' in part for part in as_then)
    jobs._redis.hset(job_key(job["id"]), mapping=dict(zip(fields, as_then, strict=True)))
    assert http.get(job["links"]["self"]).json() == job
    assert "Schulze STV" in http.get(job["links"]["report.html"]).text


@pytest.mark.parametrize("service", [2], indirect=True)
def test_a_map_whose_lines_were_not_cut_keeps_its_downloads(service):
    """Formats 1 and 2 stored each line as one edge, and no coordinate system."""
    http, context = service.http, service.context
    lines = [
        "LINESTRING (0 0, 4 0, 8 0)",
        "LINESTRING (0 0, 0 99, 8 0)",
        "MULTILINESTRING ((4 0, 4 1), (5 5, 5 6))",
    ]
    text = geojson("POINT (0 0)", *((line, {"road": number}) for number, line in enumerate(lines)))
    job = http.post("/v1/spanning-trees", content=text, headers=PATIENT).json()
    whole = tt.Graph([0, 0, 2], [1, 1, 3], [8.0, 198.0, 2.0], positions=[[0, 0], [8, 0], [4, 0], [5, 6]])
    with context.files.writing(job["id"], FOREST) as file:
        write_forest(tt.spanning_tree(whole).forest, file)
    order = json.loads(context.jobs.read(job["id"], ["order"])[0]) | {"version": 2}
    context.jobs._redis.hset(job_key(job["id"]), "order", json.dumps(order))
    for name in ("tree.geojson", "tree.gpkg"):
        found = geopandas.read_file(io.BytesIO(http.get(job["links"][name], headers=PATIENT).content))
        assert (found.crs, list(found["road"]), list(found.length)) == (UTM, [0, 2], [8, 2])
    assert "MultiLineString" in http.get(job["links"]["tree.csv"], headers=PATIENT).text


def test_a_record_of_a_later_format_is_refused_with_the_cause(service):
    service.context.submit(spec := JobSpec(kind="election", version=FORMAT_VERSION + 1))
    until(lambda: service.context.jobs.read(spec.id, ["status"]) == [b"failed"])
    detail = problem(service.http.get(f"/v1/elections/{spec.id}"), 501)["detail"]
    assert f"format {FORMAT_VERSION + 1}" in detail and "upgrade" in detail


def test_a_part_of_a_later_format_is_refused_as_a_record_is(tmp_path):
    now, later = (f'"version": {version}'.encode() for version in (FORMAT_VERSION, FORMAT_VERSION + 1))
    with serving(tmp_path, max_stored_edge_bytes=0, **SETTINGS) as service:
        election = post(service, "/v1/elections", "done.txt", WIDE).json()["links"]
        tree = post(service, "/v1/spanning-trees", "roads.csv", ROADS).json()["links"]
        for part in (*tmp_path.glob("files/*/pairwise"), *tmp_path.glob("files/*/forest")):
            part.write_bytes(part.read_bytes().replace(now, later, 1))
        for link in (election["pairwise"], tree["edges"], tree["tree.csv"]):
            assert "upgrade" in problem(service.http.get(link, headers=SIGNED), 501)["detail"]
