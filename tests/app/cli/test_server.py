"""`--server`: the same output as on this machine, from the real service."""

import io
import json
import os
import pty
import signal
import socket
import subprocess
from contextlib import suppress

import numpy as np
import pytest

import tallytree as tt
from tests.paths import ROOT, TESTS
from tests.workers import running

EXAMPLES = ROOT / "examples"
CASES = TESTS / "cases"
READINGS = TESTS / "readings"
LUNCH, CABLES = EXAMPLES / "lunch.txt", EXAMPLES / "cables.csv"
KEY = "a-key-for-tests"
BUILT = b"from,to,km,built\na,b,1,yes\nb,c,2,no\n"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running.serving(tmp_path_factory.mktemp("service"), api_keys=KEY) as service:
        service.http.headers["Authorization"] = f"Bearer {KEY}"
        yield service


@pytest.fixture
def remote(tallytree, service):
    def run(*arguments, **more):
        return tallytree(*arguments, "--server", service.http.base_url, **{"TALLYTREE_API_KEY": KEY} | more)

    return run


def without_place_and_time(out):
    if out.startswith("{"):
        return json.loads(out) | {"timings": None, "backend_reason": None}
    return [line for line in out.splitlines() if not line.startswith(("Ran on", "Took"))]


@pytest.mark.parametrize(
    ("command", "file", "flags"),
    [
        ("rank", LUNCH, "--seats 2 --exclude Tacos --report r.html -o ranking.csv -o b.blt"),
        ("rank", LUNCH, "--json --strength margin -o pairwise.npy --report r.html"),
        ("rank", LUNCH, "--why Soup Curry"),
        ("rank", EXAMPLES / "annual_meeting.csv", "--all-questions --per-question Board:seats=2 --report r"),
        ("mst", EXAMPLES / "places.csv", "--min-cluster-size 3 --clusters c.csv -o t.geojson -o t.csv"),
        ("rank", READINGS / "elections" / "subtotal_counts.csv", "--no-mark= --skip-lines none --report r"),
        ("mst", CABLES, "--threshold 150 --clusters c.csv --dendrogram d.csv -o t.csv -o t -o t.png"),
        ("mst", CABLES, "--json --maximum --num-clusters 2 --bottleneck mill gate --uniqueness"),
    ],
)
def test_output_and_files_are_the_local_ones(tallytree, remote, tmp_path, command, file, flags):
    def outcome(run):
        out, err = run(command, file, *flags.split())
        files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        for name in files:
            (tmp_path / name).unlink()
        return without_place_and_time(out), err, files

    assert outcome(remote) == outcome(tallytree)


@pytest.mark.parametrize(
    "arguments",
    [
        ["rank", CASES / "elections" / "lunch.txt"],
        ["rank", "missing.txt"],
        ["mst", READINGS / "graphs" / "subtotal_rows.csv", "--strict"],
        ["mst", CASES / "graphs" / "no_such_weight.csv", "--weight", "cost"],
        ["mst", CABLES, "--num-clusters", 9, "-o", "tree.csv"],
    ],
)
def test_refusals_are_the_local_ones(tallytree, remote, tmp_path, arguments):
    assert remote(*arguments, status=2) == tallytree(*arguments, status=2)
    assert not list(tmp_path.iterdir())


def test_a_query_that_does_not_apply_is_bad_input(remote):
    _, err = remote("mst", "-", "--required", "built", "--threshold", 1, stdin=BUILT, status=2)
    assert "without required" in err


def test_a_large_graph_is_asked_for_uniqueness_and_timed(remote, service):
    ring = "from,to,km\n" + "".join(f"{number},{(number + 1) % 10_001},1\n" for number in range(10_001))
    flags = ["--uniqueness", "-r", 2, "--json", "--filename", "ring.csv"]
    out, err = remote("mst", "-", *flags, stdin=ring.encode())
    result = json.loads(out)
    assert result["uniqueness"]["swap"]["add"]["index"] == 10_000
    assert "round 2" in err and f"median {result['timings']['tree']:.6f} s" in err
    assert [job["filename"] for job in service.http.get("/v1/spanning-trees").json()["jobs"]].count(
        "ring.csv"
    ) == 1


def test_the_key_comes_from_the_flag_or_the_variable(remote):
    assert "needs a key" in remote("rank", LUNCH, status=2, TALLYTREE_API_KEY="")[1]
    assert "does not know this key" in remote("rank", LUNCH, "--key", "another", status=2)[1]
    out, imports = remote("mst", CABLES, "--key", KEY, python=["-X", "importtime"], TALLYTREE_API_KEY="")
    assert "total weight 545" in out and " numba" not in imports


def test_a_wrong_key_is_found_before_a_large_upload(service):
    heard = []
    client = tt.Client(str(service.http.base_url), "another", progress=lambda *told: heard.append(told))
    with client, pytest.raises(tt.ServiceError) as caught:
        client.elections.submit(io.BytesIO(bytes(10_000_000)))
    assert (caught.value.status, heard) == (401, [])


def test_a_matrix_is_saved_at_any_size(remote, tmp_path):
    ballot = " > ".join(f"Tree{number}" for number in range(2049))
    remote("rank", "-", "--json", "-o", "pairwise.npy", stdin=ballot.encode())
    assert np.array_equal(np.load(tmp_path / "pairwise.npy"), np.triu(np.ones((2049, 2049)), 1))


def test_a_server_that_is_down_exits_with_1(tallytree):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert f"cannot reach {url}" in tallytree("rank", LUNCH, "--server", url, status=1)[1]


def test_a_terminal_shows_progress_and_ctrl_c_deletes_the_job(service, tmp_path):
    (tmp_path / "large.txt").write_text(running.LARGE_ELECTION)
    command = running.tallytree("rank", tmp_path / "large.txt", "--server", service.http.base_url)
    variables = running.environment(api_key=KEY) | {"TERM": "xterm"}
    screen, terminal = pty.openpty()
    engine = service.idle_engine()
    os.kill(engine, signal.SIGSTOP)
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=variables,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )
    try:
        shown = b""
        while b"queued" not in shown:
            shown += os.read(screen, 4096)
        [job] = service.http.get("/v1/elections?limit=1").json()["jobs"]
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[0], process.returncode) == (b"", 130)
        assert b"upload" in shown and job["filename"] == "large.txt"
        assert service.http.get(job["links"]["self"]).status_code == 404
    finally:
        process.kill()
        os.close(terminal)
        os.close(screen)
        with suppress(ProcessLookupError):  # cancelling may have ended it
            os.kill(engine, signal.SIGCONT)
