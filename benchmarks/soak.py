"""Sends mixed jobs to a real service through one fault after another, and checks every answer.

    python benchmarks/soak.py [--jobs 2000] [--clients 8] [--fault-every 4]
    python benchmarks/soak.py --faults pause fill
    python benchmarks/soak.py --fault-every 0     # no faults, so that no restart hides a leak

A fault is a killed process, a process paused for longer than a lease, a disk that another program fills, or a
power cut. A paused store is cut off from everything. Jobs that meet the full disk may fail with 503, and are
sent again. The disk is an ext4 image, so the script must run as root.

Elections are checked against the method's definition, and trees against SciPy. A job is lost if it was
accepted and then vanishes or never ends, and wrong if its answer differs. One that used up its tries has
failed with a cause, and is counted apart, as is one that faults kept from its client for the whole retention.
Half the jobs are deleted and the rest expire: none may be left.
"""

import argparse
import csv
import io
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.elections import definition
from tests.workers.disks import Machine, full_disk
from tests.workers.running import children, paused, resident_bytes, until

RETENTION_SECONDS = 90
PATIENCE_SECONDS = 600
DISK_MEGABYTES = 1000
FAULT_SECONDS = 6
PARTS = ("api", "store", "quick worker", "quick engine", "long worker", "long engine")
SENT_AGAIN = []  # the jobs that failed for the full disk


def election(rng, candidates, voters):
    ranks = rng.permuted(np.tile(np.arange(candidates), (voters, 1)), axis=1)
    body = "".join(">".join(f"t{n}" for n in np.argsort(row)) + "\n" for row in ranks)
    tiers = definition.tiers(definition.paths(definition.pairwise(ranks, [1] * voters)))
    expected = [{f"t{n}" for n in np.flatnonzero(tiers == tier)} for tier in range(tiers.max() + 1)]

    def is_right(result, rows):
        tier_of_each_row = [tiers[int(row["candidate"][1:])] for row in rows]
        return list(map(set, result["ranking"])) == expected and tier_of_each_row == sorted(tiers)

    return "/v1/elections", body, "ranking.csv", is_right


def tree(rng, vertices, edges):
    ends = np.unique(np.sort(rng.integers(vertices, size=(edges, 2)), axis=1), axis=0)
    weights = rng.permutation(len(ends)) + 1  # all different, so that one tree is right
    lines = (f"v{a},v{b},{weight}\n" for (a, b), weight in zip(ends.tolist(), weights.tolist(), strict=True))
    expected = sorted(minimum_spanning_tree(coo_array((weights, tuple(ends.T)), (vertices, vertices))).data)

    def is_right(result, rows):
        return (
            result["total_weight"] == sum(expected) and sorted(int(row["weight"]) for row in rows) == expected
        )

    return "/v1/spanning-trees", "source,target,weight\n" + "".join(lines), "tree.csv", is_right


def spoilt_ballot(_):
    return "/v1/elections", "Ash > Elm\nElm > Ash > Elm\n", None, None


MIX = {
    (election, 8, 45): 40,
    (election, 150, 30): 10,
    (election, 100, 3000): 8,
    (tree, 50, 200): 27,
    (tree, 30_000, 100_000): 10,
    (spoilt_ballot,): 5,
}


def insist(http, method, path, deadline, **request):
    """The first answer that does not ask for another try."""
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            answer = http.request(method, path, **request)
            if answer.status_code not in (429, 500, 503) or "location" in answer.headers:
                return answer
        time.sleep(0.3)
    raise TimeoutError


def verdict(http, number, sendings=1):
    """What became of the job, and the answer that shows it."""
    [(make, *sizes)] = random.Random(number).choices(list(MIX), list(MIX.values()))
    path, body, download, is_right = make(np.random.default_rng(number), *sizes)
    sent = time.monotonic()
    deadline = sent + PATIENCE_SECONDS

    def gone(answer):
        seconds = time.monotonic() - sent
        return "expired" if seconds > RETENTION_SECONDS else "lost", f"after {seconds:.0f} s, {answer}"

    headers = {
        "Idempotency-Key": f"{number}-{sendings}",
        "Prefer": "respond-async" if number % 3 else "wait=10",
    }
    try:
        link = insist(http, "POST", path, deadline, content=body, headers=headers).headers["location"]
        job = {"status": "queued"}
        while job["status"] in ("queued", "running"):
            job = insist(http, "GET", link, deadline, headers={"Prefer": "wait=10"}).json()
        if job["status"] not in ("done", "failed"):
            return gone(job)
        if error := job["error"]:
            if "was stopped with" in error["detail"]:
                return "out of tries", error
            if error["status"] == 503 and ("space" in error["detail"] or "its disk" in error["detail"]):
                SENT_AGAIN.append(number)
                return verdict(http, number, sendings + 1)
            return "right" if not download and error.get("line") == 2 else "wrong", error
        if not download:
            return "wrong", link
        answer = insist(http, "GET", job["links"][download], deadline)
        if number % 2:
            insist(http, "DELETE", link, deadline)
    except TimeoutError:
        return "lost", "it did not end"
    if answer.is_error:
        return gone(answer.text) if answer.status_code == 404 else ("lost", answer.text)
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    return "right" if is_right(job["result"], rows) else "wrong", link


def processes(service):
    """The id of each part that is running now."""
    found = {}
    for pid in children(service.process.pid):
        with suppress(OSError):
            command = Path(f"/proc/{pid}/cmdline").read_text()
            if "tallytree_workers" in command:
                name = "quick" if "quick" in command else "long"
                found |= {f"{name} worker": pid} | {f"{name} engine": engine for engine in children(pid)}
            elif command:
                found["api" if "tallytree_app" in command else "store"] = pid
    return found


def kill(machine, part):
    os.kill(processes(machine.service)[part], signal.SIGKILL)


def pause(machine, part):
    with paused(processes(machine.service)[part]):
        time.sleep(FAULT_SECONDS)


def fill(machine, _):
    with full_disk(machine.service):
        time.sleep(FAULT_SECONDS)


def cut(machine, _):
    machine.cut_power()


FAULTS = {(kill, part): 3 for part in PARTS} | {(pause, part): 1 for part in PARTS}
FAULTS |= {(fill, "disk"): 2, (cut, "power"): 5}


def dealt_faults(names, chance):
    """Shuffled, so that no fault is left out by chance."""
    deck = [(fault, part) for fault, part in Counter(FAULTS).elements() if fault.__name__ in names]
    while True:
        yield from chance.sample(deck, len(deck))


def cause_faults(machine, arguments, stopped, caused):
    chance, seconds = random.Random(0), arguments.fault_every
    faults = dealt_faults(arguments.faults, chance)
    while seconds and not stopped.wait(seconds * chance.uniform(0.5, 1.5)):
        fault, part = next(faults)
        with suppress(KeyError, ProcessLookupError):
            fault(machine, part)
            caused[f"{fault.__name__} {part}"] += 1


def show_memory(service, label, started):
    sizes = {}
    for part, pid in processes(service).items():
        with suppress(OSError):
            sizes[part] = f"{resident_bytes(pid) / 1e6:.0f}"
    cells = [label, f"{time.monotonic() - started:.0f}", *(sizes.get(part, "-") for part in PARTS)]
    print("".join(f"{cell:>14}" for cell in cells), flush=True)


def soak(machine, arguments):
    verdicts, caused, stopped = Counter(), Counter(), threading.Event()
    print("Resident memory in MB\n" + "".join(f"{name:>14}" for name in ("jobs", "seconds", *PARTS)))
    show_memory(machine.service, 0, started := time.monotonic())
    # A service that this thread starts ends with it, so it must last as long as the machine.
    faulter = machine.enter_context(ThreadPoolExecutor(1)).submit(
        cause_faults, machine, arguments, stopped, caused
    )
    machine.callback(stopped.set)
    with ThreadPoolExecutor(arguments.clients) as clients:
        for number, (found, evidence) in enumerate(
            clients.map(lambda n: verdict(machine.http, n), range(arguments.jobs))
        ):
            verdicts[found] += 1
            if found != "right":
                print(f"job {number} is {found}: {evidence}", flush=True)
            if (number + 1) % max(arguments.jobs // 10, 1) == 0:
                show_memory(machine.service, number + 1, started)
    stopped.set()
    faulter.result()

    service = machine.service
    with suppress(AssertionError):
        until(lambda: not service.folders(), 3 * RETENTION_SECONDS)
    show_memory(service, "expired", started)
    left = len(service.folders()) + len(service.context.redis.keys("*:job:*"))
    print(
        f"{caused.total()} faults: " + ", ".join(f"{name} {count}" for name, count in sorted(caused.items()))
    )
    print(
        ", ".join(
            f"{name} {verdicts[name]}" for name in ("right", "out of tries", "expired", "lost", "wrong")
        ),
        end="",
    )
    print(f"; {len(SENT_AGAIN)} sent again for the full disk; {left} folders and records left")
    return verdicts["lost"] + verdicts["wrong"] + left


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--jobs", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--fault-every", type=float, default=4, help="seconds between faults, on average")
    names = ["kill", "pause", "fill", "cut"]
    parser.add_argument("--faults", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    settings = {"retention_seconds": RETENTION_SECONDS, "upload_idle_seconds": 20}
    settings["variables"] = {"TALLYTREE_WARM_UP": "true"}  # as by default, with no wait for the kernels
    with (
        tempfile.TemporaryDirectory() as folder,
        Machine(Path(folder), DISK_MEGABYTES, **settings) as machine,
    ):
        faults = soak(machine, arguments)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
