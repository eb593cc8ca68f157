"""What a caller waits for: from the first byte sent to the finished job, over loopback to a warm service.

    python benchmarks/file_to_answer.py [ROW ...] [--repeat 3] [--scale 0.02] [--idempotency-key]

edges-csv, edges-parquet   25 M random edges among 5 M integer ids
4096-csv, 32768-csv, 32768-preflib, 100000-csv
                           2,000 voters who each rank that many candidates at random
100000-arrays              the last election from a NumPy array in this process, with no service

Beside each wait stand the stages of its median run: `send` ends with the last byte sent, `other` is the
hand-over, the report and the reply, and the rest are the job's own timings. The full size needs a GPU,
50 GB of memory and 4 GB in the temporary folder. A smaller `--scale` has no targets.

Every answer is checked off the clock, from the arrays that the file was made of: a tree against serial
Kruskal, and a ranking by Dijkstra's method from and to eight candidates.
"""

import argparse
import json
import math
import secrets
import sys
import tempfile
from contextlib import closing
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

sys.path.insert(0, str(Path(__file__).parents[1]))
import tallytree as tt
from tallytree.cores import in_order, num_threads
from tallytree.kernels.schulze import dispatch
from tallytree.kernels.schulze.matrix import to_array
from tallytree.limits import MIB
from tallytree.progress import advance
from tallytree_app.bench.elections import random_ranks
from tallytree_app.bench.spot_check import SpotCheck
from tallytree_app.bench.timing import chosen_backends, hardware
from tests.workers.running import serving

VOTERS = 2000
ROWS_PER_PIECE = 200_000


class Refused(Exception):
    """The service gave no result."""


class Edges:
    route = "/v1/spanning-trees"
    warm_up_size = 200_000  # like the elections', too large for the quick worker

    def __init__(self, size):
        rng = np.random.default_rng(0)
        self.label = f"{size:,} edges"
        self.sources, self.targets = rng.integers(0, size // 5, (2, size))
        self.weights = rng.random(size)
        self.table = pa.table({"source": self.sources, "target": self.targets, "weight": self.weights})

    def write(self, form, file):
        def lines(start):
            sink, options = pa.BufferOutputStream(), pa.csv.WriteOptions(include_header=False)
            pa.csv.write_csv(self.table.slice(start, ROWS_PER_PIECE), sink, options)
            return sink.getvalue()

        if form == "parquet":
            pa.parquet.write_table(self.table, file)
        else:
            file.write(b"source,target,weight\n")
            file.writelines(in_order(lines, range(0, len(self.table), ROWS_PER_PIECE)))

    @cached_property
    def tree(self):
        graph = tt.Graph(self.sources, self.targets, self.weights)
        return tt.spanning_tree(graph, "serial_kruskal", backend="cpu").edge_indices

    def agrees(self, job, http):
        """The total, the edges in the report, and the last page of those that the job kept."""
        result, offset = job["result"], max(len(self.tree) - 5000, 0)
        last_page = http.get(job["links"]["edges"], params={"offset": offset}).json()["edges"]
        found = [
            (edge["index"], edge["source"], edge["target"], edge["weight"])
            for edge in (*result["edges"], *last_page)
        ]
        expected = [
            (index, str(self.sources[index]), str(self.targets[index]), self.weights[index])
            for index in (*self.tree[:1000], *self.tree[offset:])
        ]
        return found == expected and result["total_weight"] == math.fsum(self.weights[self.tree].data)


class Election:
    route = "/v1/elections"
    warm_up_size = 1200

    def __init__(self, size):
        self.label = f"{VOTERS:,} x {size:,}"
        self.ranks = random_ranks(VOTERS, size, "random", 0)
        self.names = [f"c{number}" for number in range(size)]

    def write(self, form, file):
        if form == "preflib":
            head = [
                "# DATA TYPE: soc",
                f"# NUMBER ALTERNATIVES: {len(self.names)}",
                f"# NUMBER VOTERS: {VOTERS}",
                *(f"# ALTERNATIVE NAME {number}: {name}" for number, name in enumerate(self.names, 1)),
            ]
            lines = in_order(lambda ballot: b"1: " + number_line(np.argsort(ballot) + 1), self.ranks)
        else:
            head = [",".join(self.names)]
            lines = in_order(lambda ballot: number_line(ballot + 1), self.ranks)
        file.write("\n".join([*head, ""]).encode())
        file.writelines(lines)

    @cached_property
    def check(self):
        """It compares the counts' rows with NumPy's. In 16 bits, 100,000 candidates' counts take 20 GB."""
        marks, backend = tt.Ballots.from_ranks(self.ranks).marks, chosen_backends(False, False)[-1]
        tallied = dispatch.tally(marks, len(self.names), VOTERS, True, backend, advance)
        counts = to_array(tallied, np.dtype(np.uint16))
        tallied.free()
        return SpotCheck(counts, self.ranks, 0).tiers

    def agrees(self, job, _):
        tiers = {name: tier for tier, names in enumerate(job["result"]["ranking"]) for name in names}
        if tiers.keys() != set(self.names) or job["result"]["num_voters"] != VOTERS:
            return False
        return self.check.passes(np.array([tiers[name] for name in self.names]))


# Each row's input, its size, its form and the target in seconds.
ROWS = {
    "edges-csv": (Edges, 25_000_000, "csv", 2.5),
    "edges-parquet": (Edges, 25_000_000, "parquet", 1.8),
    "4096-csv": (Election, 4096, "csv", 0.5),
    "32768-csv": (Election, 32_768, "csv", 2.5),
    "32768-preflib": (Election, 32_768, "preflib", 3),
    "100000-csv": (Election, 100_000, "csv", 8),
    "100000-arrays": (Election, 100_000, "arrays", 3),
}
SUFFIXES = {"csv": ".csv", "parquet": ".parquet", "preflib": ".soc"}


def number_line(numbers):
    cells = pa.ListArray.from_arrays([0, len(numbers)], pa.array(numbers).cast(pa.string()))
    return pc.binary_join(cells, ",")[0].as_buffer().to_pybytes() + b"\n"


def post(service, route, path, with_key):
    """The finished job, and the seconds of each stage of the wait."""
    headers = {"Content-Length": str(path.stat().st_size), "Prefer": "wait=600"}
    if with_key:
        headers["Idempotency-Key"] = secrets.token_hex(16)
    address = service.http.base_url
    with closing(HTTPConnection(address.host, address.port, blocksize=MIB)) as http, path.open("rb") as file:
        started = perf_counter()
        http.request("POST", f"{route}?filename={path.name}", file, headers)
        sent = perf_counter() - started
        reply = http.getresponse()
        body = reply.read()
        wait = perf_counter() - started
    if reply.status != 200:
        raise Refused(f"{reply.status} {body[:300].decode(errors='replace')}")
    job = json.loads(body)
    return job, with_rest({"send": sent, **job["result"]["timings"]}, wait)


def with_rest(stages, wait):
    return stages | {"other": wait - sum(stages.values())}


def over_http(service, data, form, repeat, with_key):
    """For each run: its stages, its back end, and whether its answer is right."""
    path = service.data_dir.with_name("input" + SUFFIXES[form])
    with path.open("wb") as file:
        data.write(form, file)
    runs = []
    for _ in range(repeat):
        job, stages = post(service, data.route, path, with_key)
        runs.append((stages, job["result"]["backend"], data.agrees(job, service.http)))
        service.http.delete(job["links"]["self"])
    size = path.stat().st_size
    path.unlink()
    return runs, size


def from_arrays(election, repeat):
    runs = []
    for _ in range(repeat):
        started = perf_counter()
        ballots = tt.Ballots.from_ranks(election.ranks)
        marked = perf_counter() - started
        result = tt.schulze(ballots)
        stages = with_rest({"ballots": marked, **result.timings}, perf_counter() - started)
        runs.append((stages, result.backend, election.check.passes(result.tiers)))
    return runs, election.ranks.nbytes


def measure(service, data, form, repeat, with_key):
    if form == "arrays":
        return from_arrays(data, repeat)
    return over_http(service, data, form, repeat, with_key)


def summary(runs, target):
    runs = sorted(runs, key=lambda run: sum(run[0].values()))
    waits = [sum(stages.values()) for stages, _, _ in runs]
    stages, backend, _ = runs[len(runs) // 2]
    median = np.median(waits)
    verdict = "" if target is None else f", target {target} s: {'met' if median <= target else 'MISSED'}"
    profile = ", ".join(f"{name} {seconds:.2f}" for name, seconds in stages.items())
    return f"{median:.2f} s ({waits[0]:.2f} to {waits[-1]:.2f}) on {backend}{verdict}\n    {profile}"


def run_rows(service, arguments):
    """Prints each row. False where an answer was wrong or missing."""
    sound, data, made = True, None, None
    for row in arguments.rows:
        kind, size, form, target = ROWS[row]
        if made != (kind, size):
            data, made = kind(max(round(size * arguments.scale), 10)), (kind, size)
        try:
            measure(service, kind(kind.warm_up_size), form, 1, arguments.idempotency_key)
            runs, num_bytes = measure(service, data, form, arguments.repeat, arguments.idempotency_key)
        except (Refused, tt.InputError, OSError) as failure:
            sound, said = False, f"FAILED: {failure}"
        else:
            if all(right for _, _, right in runs):
                said = f"{num_bytes / 1e6:,.0f} MB, {summary(runs, target if arguments.scale == 1 else None)}"
            else:
                sound, said = False, "WRONG ANSWER"
        print(f"{data.label}, {form}: {said}", flush=True)
    return sound


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=list(ROWS), metavar="ROW")
    parser.add_argument("--repeat", type=int, default=3, help="timed runs of each row")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the edges and the candidates")
    parser.add_argument(
        "--idempotency-key",
        action="store_true",
        help="send one, as the Python client does, so that the service hashes each upload",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()}")
    if arguments.repeat < 1:
        parser.error("--repeat must be at least 1")
    print(hardware(chosen_backends(False, False)), flush=True)
    threads = {"NUMBA_NUM_THREADS": str(num_threads())}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "service"), variables=threads, warm_up=True) as service,
    ):
        sound = run_rows(service, arguments)
    sys.exit(0 if sound else 1)


if __name__ == "__main__":
    main()
