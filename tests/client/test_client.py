"""`tallytree.Client` against the real service, and through a proxy that misbehaves."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallytree as tt
from tests.paths import ROOT
from tests.workers.running import LARGE_ELECTION

EXAMPLES = ROOT / "examples"
LUNCH, CABLES = EXAMPLES / "lunch.txt", EXAMPLES / "cables.csv"
WHERE_AND_WHEN = {"timings": True, "backend_reason": True, "options": {"filename"}}


@pytest.fixture
def client(http):
    with tt.Client(str(http.base_url)) as client:
        yield client


@pytest.fixture
def proxy(http):
    """Serves the API below /behind. Each of `faults` changes the status, headers and body of one reply."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            server.seen.append((time.monotonic(), self.command))
            got = http.request(
                self.command, self.path.removeprefix("/behind"), content=body, headers=dict(self.headers)
            )
            reply = got.status_code, {}, got.content
            if reply := server.faults.pop(0)(*reply) if server.faults else reply:
                status, headers, body = reply
                self.send_response(status)
                for header in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.seen, server.url = [], [], f"http://127.0.0.1:{server.server_port}/behind"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def refusal(status, seconds):
    problem = json.dumps({"status": status, "detail": "the queue is full"}).encode()
    return lambda *_: (status, {"Retry-After": seconds}, problem)


def test_results_and_answers_are_the_local_ones(client):
    job = client.elections.submit(LUNCH, seats=1, exclude=("Tacos", "Soup"), analysis=True, seed=None)
    local = tt.schulze(tt.read_ballots(LUNCH), seats=1, exclude=["Tacos", "Soup"], analysis=True)
    assert job.wait().model_dump(exclude=WHERE_AND_WHEN) == local.report().model_dump(exclude=WHERE_AND_WHEN)
    assert job.ask("why", a="Curry", b="Noodles") == local.why("Curry", "Noodles")
    assert job.ask("pairwise")["matrix"] == local.pairwise.tolist()

    job = client.spanning_trees.submit(CABLES, maximum=True)
    tree = tt.spanning_tree(tt.read_graph(CABLES), maximum=True)
    assert job.ask("bottleneck", source="mill", target="gate") == tree.bottleneck("mill", "gate").report()
    assert job.result.model_dump(exclude=WHERE_AND_WHEN) == tree.report().model_dump(exclude=WHERE_AND_WHEN)


def as_the_library_has_it(report):
    return report.model_dump(exclude=WHERE_AND_WHEN | {"reading": True})


@pytest.mark.parametrize(
    "election",
    [
        tt.Ballots.from_ranks(
            [[1, 2, 2], [3, None, 1]], [" Ash", "ash", "A > B"], [2**60, 3], no_opinion=np.eye(2, 3)
        ),
        tt.Ballots.from_ranks(pd.DataFrame({"Ash": [2], "Elm": [1]})),
        tt.read_ballots(io.BytesIO(b'3 1\n-2\n4 2 3 0\n3 1 0\n0\n"Ash"\n"Elm"\n"Oak"\n"Trees"\n')),
        tt.read_ballots(io.BytesIO(b"#/Implicit Ranking: false\nAsh * 3\nElm > Ash\n")),
        tt.Pairwise(np.array([[0, 1], [2, 0]], np.uint8), ["1", "total"]),
    ],
)
def test_an_election_is_sent_whole(client, election):
    sent = client.elections.submit(election, seats=1).wait()
    assert as_the_library_has_it(sent) == as_the_library_has_it(tt.schulze(election, seats=1).report())


@pytest.mark.parametrize(
    "graph",
    [
        tt.Graph([3, 1, 0], [1, 0, 3], [2**62 + 1, 5, 2**62], 5),
        tt.Graph([2, 1, 0], [1, 0, 2], [1.0, np.inf, 0.1], names=["", "#é ", "007"], required=[1, 0, 0]),
        tt.Graph(
            [0], [1], names=pa.array(["skipped", "mill", "barn"], pa.large_string())[1:], positions=np.eye(2)
        ),
        tt.read_graph(io.BytesIO(b"70 9 1\n9 800 2\n")),
        tt.read_graph(io.BytesIO(b"p sp 3 1\na 3 1 7\n")),
        tt.Points([[60, 10], [59, 18], [55, 12]], "haversine", names=["Oslo", "Oslo", "Malmö"]),
    ],
)
def test_a_graph_is_sent_whole(client, graph):
    sent = client.spanning_trees.submit(graph).wait()
    assert as_the_library_has_it(sent) == as_the_library_has_it(tt.spanning_tree(graph).report())


def categories(columns):
    return pl.DataFrame(columns).cast({pl.String: pl.Categorical})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, categories])
def test_a_frame_is_sent_with_its_names(client, frame):
    ballots = frame({"1st choice": ["Elm", "Elm", "Ash"], "2nd choice": ["Ash", None, "Elm"]})
    assert client.elections.submit(ballots).wait().ranking == [["Elm"], ["Ash"]]
    edges = frame(
        columns := {"a": ["mill", "barn", "well"], "b": ["barn", "well", "mill"], "km": [0.1, 0.2, 0.7]}
    )
    sent = client.spanning_trees.submit(edges, source="a", target="b").wait()
    assert sent.edges == tt.spanning_tree(tt.Graph.from_table(pd.DataFrame(columns), "a", "b")).report().edges


def test_submit_says_what_it_takes(client):
    for given in (42, np.eye(2), tt.Graph([0], [1])):
        with pytest.raises(tt.InputError, match="Ballots or Pairwise, not"):
            client.elections.submit(given)
    with pytest.raises(tt.InputError, match="a Graph or Points, not list"):
        client.spanning_trees.submit([(0, 1)])


def test_a_file_is_sent_from_where_it_stands_and_a_pipe_whole(client):
    file = io.BytesIO(b"9: Elm > Ash\nAsh > Elm\n")
    file.readline()
    assert client.elections.submit(file).wait().winners == ["Ash"]
    read, write = os.pipe()
    os.write(write, file.getvalue())
    os.close(write)
    with os.fdopen(read, "rb") as pipe:
        assert client.elections.submit(pipe).wait().winners == ["Elm"]


def test_bad_input_raises_the_local_error_and_a_recount_settles_it(client):
    def raised(call):
        with pytest.raises(tt.InputError) as caught:
            call()
        return vars(caught.value)

    twice = b"Ash > Elm\nElm > Ash > Elm\n"
    error = raised(client.elections.submit(io.BytesIO(twice)).wait)
    assert error == raised(lambda: tt.read_ballots(io.BytesIO(twice))) and error["line"] == 2
    table = b"from,to,km,price\nmill,barn,1,5\n"
    job = client.spanning_trees.submit(io.BytesIO(table), weight="cost")
    error = raised(job.wait)
    assert error == raised(lambda: tt.read_graph(io.BytesIO(table), weight="cost"))
    assert error["option"] == "weight" and "price" in error["choices"]
    assert job.recount(weight="price").wait().total_weight == 5


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda jobs: jobs.submit("missing.txt"), "cannot read"),
        (lambda jobs: jobs.submit(io.BytesIO()), "empty"),
        (lambda jobs: jobs.submit(io.StringIO("Ash > Elm")), "open as text"),
        (lambda jobs: jobs.submit(io.BytesIO(bytes(21_000_000))), "TALLYTREE_MAX_UPLOAD_BYTES"),
        (lambda jobs: jobs.submit(LUNCH, strenght="margin"), "did you mean strength"),
        (lambda jobs: jobs.submit(LUNCH).ask("why", a="Curry", b="Toast"), "Toast"),
        (lambda jobs: jobs.submit(LUNCH).ask("wherefore"), "no route"),
        (lambda jobs: jobs.submit(LUNCH).ask("ranking.csv"), "save it with download"),
        (lambda _: tt.Client("localhost:8000"), "not a server's address"),
        (lambda _: tt.Client("http://localhost:8000", key="two\nlines"), "one line"),
    ],
)
def test_misuse_is_named(client, call, cause):
    with pytest.raises(tt.InputError, match=cause):
        call(client.elections)


def test_jobs_are_listed_across_pages_and_deleted(client):
    first = client.elections.submit(LUNCH)
    jobs = [first, *(first.recount() for _ in range(51))]
    listed = list(islice(client.elections.list(), 52))
    assert [(each.id, each.filename) for each in listed] == [(job.id, "lunch.txt") for job in jobs[::-1]]
    assert client.elections.get(first.id).wait().winners == ["Curry"]
    for job in (*jobs, first):
        job.delete()
    with pytest.raises(tt.ServiceError, match="there is no election") as caught:
        first.refresh()
    assert caught.value.status == 404


def test_progress_timeout_and_cancelling(service):
    heard = []
    engine = service.idle_engine()
    os.kill(engine, signal.SIGSTOP)
    try:
        with tt.Client(str(service.http.base_url), progress=lambda *told: heard.append(told)) as client:
            job = client.elections.submit(io.BytesIO(LARGE_ELECTION.encode()))
            fractions = [fraction for stage, fraction in heard if stage == "upload"]
            assert len(fractions) > 2 and fractions == sorted(fractions) and fractions[-1] == 1
            with pytest.raises(TimeoutError):
                job.wait(0.2)
            assert heard[-1][0] != "upload" and job.refresh().result is None
            deleting = threading.Timer(0.3, client.elections.get(job.id).delete)
            deleting.start()
            with pytest.raises(tt.ServiceError, match=r"cancelled|deleted"):
                job.wait()
            deleting.join()
    finally:
        with suppress(ProcessLookupError):  # cancelling may have ended it
            os.kill(engine, signal.SIGCONT)


def test_a_large_file_goes_up_and_comes_down_in_flat_memory(client, tmp_path):
    rows = "".join(f"{number},{number + 1},1,{'note' * 250}\n" for number in range(15_000))
    (tmp_path / "path.csv").write_text("source,target,weight,note\n" + rows)
    tracemalloc.start()
    client.spanning_trees.submit(tmp_path / "path.csv").download("tree.csv", tmp_path / "tree.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tmp_path / "tree.csv").read_text().count("note") == 15_000 * 250 + 1
    assert peak < len(rows) / 4


def test_lost_replies_and_refusals_make_one_job(client, proxy):
    proxy.faults += [lambda *_: None, refusal(429, 1), lambda *_: (502, {}, b"<html>")]
    with tt.Client(proxy.url) as remote:
        job = remote.elections.submit(LUNCH, filename="retried.txt")
        assert job.wait().winners == ["Curry"]
    assert [each.id for each in client.elections.list() if each.filename == "retried.txt"] == [job.id]
    posts = [when for when, method in proxy.seen if method == "POST"]
    assert len(posts) == 4 and posts[2] - posts[1] >= 1


def test_a_retry_that_finds_its_job_failed_gives_that_job(proxy):
    proxy.faults.append(refusal(503, 1))
    with tt.Client(proxy.url) as remote:
        job = remote.elections.submit(LUNCH, exclude=["Toast"])
        with pytest.raises(tt.InputError, match="Toast"):
            job.wait()
        assert job.recount().wait().winners == ["Curry"]


@pytest.mark.parametrize(("seconds", "tries"), [(0, 3), (3600, 1)])
def test_retries_are_bounded(proxy, seconds, tries):
    proxy.faults += [refusal(503, seconds)] * 9
    with tt.Client(proxy.url, retries=2) as remote, pytest.raises(tt.ServiceError, match="queue is full"):
        remote.elections.submit(LUNCH)
    assert len(proxy.seen) == tries


def test_a_cut_download_starts_again_and_a_failed_one_keeps_the_old_file(proxy, tmp_path):
    def cut(status, _, body):
        return status, {"Content-Length": len(body)}, body[:-3]

    with tt.Client(proxy.url, retries=1) as remote:
        job = remote.spanning_trees.submit(CABLES)
        job.download("tree.txt", io.BytesIO())
        proxy.faults += [cut]
        job.download("tree.txt", tmp_path / "tree.txt")
        proxy.faults += [cut, cut]
        with pytest.raises(tt.ServiceError):
            job.download("tree.txt", tmp_path / "tree.txt")
    assert (tmp_path / "tree.txt").read_text() == "sequenceInt\n0\n2\n5\n6\n"


def test_a_newer_service_may_add_fields_and_another_site_is_named(client, proxy):
    def newer(status, headers, body):
        job = json.loads(body)
        for part in (job, job["progress"], job["result"], job["result"]["options"], job["result"]["reading"]):
            part["novelty"] = 1
        return status, headers, json.dumps(job).encode()

    job = client.elections.submit(LUNCH)
    result = job.wait()
    proxy.faults += [newer, lambda *_: (200, {}, b"<html>"), lambda *_: (404, {}, b"<html>")]
    with tt.Client(proxy.url) as remote:
        assert remote.elections.get(job.id).result == result
        for _ in range(2):
            with pytest.raises(tt.ServiceError, match="address"):
                remote.elections.get(job.id)


def test_the_examples_in_the_docs_run(http, tmp_path):
    blocks = (EXAMPLES.parent / "docs" / "client.md").read_text().split("```")
    example = "".join(block.removeprefix("python") for block in blocks[1::2] if "tt.Client(" in block)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    script = example.replace("http://localhost:8000", str(http.base_url))
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "Curry" in (tmp_path / "result.html").read_text()
    assert "orchard" in (tmp_path / "clusters.csv").read_text()
    assert "Elected: Lindqvist and Haddad" in (tmp_path / "meeting.html").read_text()


def test_the_client_loads_no_engine(http):
    script = "import sys, tallytree as tt; tt.Client(sys.argv[1]).elections.submit(sys.argv[2]).wait()"
    command = [sys.executable, "-c", script + "; print(*sys.modules)", str(http.base_url), LUNCH]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "httpx" in loaded
    assert not loaded & {"numba", "numpy", "pyarrow", "redis", "fastapi", "tallytree.io.source"}
