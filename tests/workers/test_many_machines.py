"""Two APIs and two workers that share a store and a bucket, and no folder."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tallytree.jobs.connection import store_url
from tests.workers.bucket import s3_server
from tests.workers.running import ASYNC, PATIENT, problem, serving, started, tallytree, until

# Larger than one part of an upload to S3.
ROADS = "source,target,weight\n" + "".join(f"town {n},town {n + 1},{n % 7}\n" for n in range(400_000))


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    s3fs = pytest.importorskip("s3fs")
    root = tmp_path_factory.mktemp("fleet")
    with ExitStack() as stack:
        server, variables = stack.enter_context(s3_server(root / "s3"))
        bucket = s3fs.S3FileSystem(
            endpoint_url=variables["AWS_ENDPOINT_URL"],
            key=variables["AWS_ACCESS_KEY_ID"],
            secret=variables["AWS_SECRET_ACCESS_KEY"],
            use_listings_cache=False,
        )
        bucket.mkdir("votes")
        shared = {"variables": variables, "files_url": "s3://votes/jobs"}
        first = stack.enter_context(serving(root / "first", workers=0, **shared))
        shared["redis_url"] = store_url(first.context.settings)
        for queue in ("quick", "cpu"):
            command = tallytree("worker", "--queue", queue, "--data-dir", root / queue)
            stack.enter_context(started(command, root / f"{queue}.log", **shared))
        second = stack.enter_context(serving(root / "second", workers=0, **shared))
        until(lambda: second.http.get("/readyz").json().get("workers") == {"quick": 1, "cpu": 1}, 240)
        yield SimpleNamespace(first=first, second=second, bucket=bucket, server=server, shared=shared)
    assert not list(root.glob("*/files"))
    assert not [
        log for log in (*root.glob("*.log"), *root.glob("*/serve.log")) if "Traceback" in log.read_text()
    ]


def test_a_job_sent_to_one_api_is_answered_and_deleted_by_the_other(fleet):
    one, other = fleet.first.http, fleet.second.http
    retried = {"content": "3: Ash > Elm\n1: Elm > Ash", "headers": PATIENT | {"Idempotency-Key": "1"}}
    election = one.post("/v1/elections", **retried).json()
    assert other.post("/v1/elections", **retried).json() == election
    assert other.get(election["links"]["pairwise"]).json()["matrix"] == [[0, 3], [1, 0]]

    accepted = other.post("/v1/spanning-trees", content=ROADS, headers=ASYNC).json()
    again = one.post("/v1/spanning-trees", params={"from_job": accepted["id"]}, headers=ASYNC).json()
    tree = other.get(again["links"]["self"], headers=PATIENT).json()
    assert tree["result"]["total_weight"] == sum(n % 7 for n in range(400_000))
    download = one.get(tree["links"]["tree.csv"])
    assert download.text.count("\n") == 400_001 and other.get(tree["links"]["tree.csv"]).text == download.text

    assert len(fleet.bucket.find("votes")) >= 5
    for job in (election, accepted, tree):
        assert other.delete(job["links"]["self"]).status_code == 204
    assert fleet.bucket.find("votes") == []


def test_a_dropped_upload_leaves_no_part_in_the_bucket(fleet):
    with fleet.second.begin_upload(100_000_000) as client:
        client.sendall(bytes(20_000_000))
        until(lambda: fleet.bucket.list_multipart_uploads("votes"))
    until(lambda: not fleet.bucket.list_multipart_uploads("votes") and not fleet.bucket.find("votes"))


def test_the_parts_of_an_upload_are_equally_large(fleet):
    def sizes():
        for upload in fleet.bucket.list_multipart_uploads("votes"):
            parts = fleet.bucket.call_s3(
                "list_parts", Bucket="votes", Key=upload["Key"], UploadId=upload["UploadId"]
            )
            return [part["Size"] for part in parts.get("Parts", [])]
        return []

    with fleet.second.begin_upload(100_000_000) as client:
        for _ in range(300):
            client.sendall(bytes(100_003))
        until(lambda: len(sizes()) == 3)
        assert set(sizes()) == {8 * 2**20}


def test_a_delete_that_the_bucket_refuses_is_not_reported_as_done(fleet, tmp_path):
    link = fleet.first.http.post("/v1/elections", content="Ash > Elm", headers=PATIENT).json()["links"][
        "self"
    ]
    reader = fleet.shared["variables"] | dict.fromkeys(
        ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "reader"
    )
    with serving(tmp_path, workers=0, **fleet.shared | {"variables": reader}) as third:
        assert "file store failed" in problem(third.http.delete(link), 503)["detail"]
    assert fleet.bucket.find("votes") and fleet.first.http.delete(link).status_code == 204
    assert fleet.bucket.find("votes") == []


def test_cuda_is_refused_at_once_where_no_worker_has_a_gpu(fleet):
    refusal = problem(fleet.second.http.post("/v1/elections?backend=cuda", content="Ash > Elm"), 422)
    assert "no worker has a GPU" in refusal["detail"]


def test_a_bucket_that_is_down_gives_503(fleet):
    fleet.server.kill()
    fleet.server.wait()
    refusal = problem(fleet.second.http.post("/v1/elections", content="Ash > Elm"), 503)
    assert "file store failed" in refusal["detail"]
