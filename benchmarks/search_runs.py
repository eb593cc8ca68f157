"""Fusing search runs, from one file of TREC runs to `run.trec`, beside Arrow's reading of it and ranx.

    python benchmarks/search_runs.py [PART ...] [--queries 10000] [--runs 5] [--depth 100] [--rounds 3]

library   Schulze's method in a warm process, with its stages, and then `borda` and `rrf`.
command   `tallytree rank` in a fresh process.
http      From the first byte sent to the saved download, through the client and a warm service.
growth    The time and the peak memory of a fresh process at this size and at ten times it.
ranx      Its three fusions from file to file, once each. Install it yourself; `--peer` names its Python.

Each run is a noisy view of one order of five times as many documents as it lists. A time is the fastest of
the rounds. Off the clock, every query's documents are counted, and ten queries are ranked again from the
arrays that the file was made of, by the count of one election. ranx checks every score of `borda` and `rrf`.
"""

import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import typer
from beside_arrow import fastest

import tallytree as tt
from tallytree.cores import in_order, num_threads
from tallytree_app.bench.timing import hardware

FIELDS = ["query", "Q0", "document", "rank", "score", "run"]
GROUP = 50  # queries that are made together
COLLECTION, STRIDE = 8_841_823, 1_000_003  # as many passages as MS MARCO has
CHECKED = 10

FRESH = """
import sys, time, tallytree as tt
for path in sys.argv[2:]:
    started = time.perf_counter()
    tt.rank_questions(path).save(sys.argv[1])
    print(open("/proc/self/status").read(), "Seconds:", time.perf_counter() - started)
"""
RANX = """
import sys, time, ranx
from pathlib import Path
for method in sys.argv[2:]:
    for size in ("small", "whole"):  # the first compiles its kernels
        started, paths = time.perf_counter(), sorted(Path(sys.argv[1]).glob(f"{size}-*.txt"))
        runs = [ranx.Run.from_file(str(path), "trec") for path in paths]
        ranx.fuse(runs, None, method).save(f"{sys.argv[1]}/{method}.trec", "trec")
    print(time.perf_counter() - started, flush=True)
"""
RANX_METHODS = {"rrf": "rrf", "bordafuse": "borda", "condorcet": None}  # and the same method here


class Runs(NamedTuple):
    queries: int
    runs: int
    depth: int

    def lists(self, first, run):
        """The documents and the scores, best first, of the group of queries that starts with `first`."""
        shape = min(GROUP, self.queries - first), 5 * self.depth
        shared, own = np.random.default_rng([first]), np.random.default_rng([first, run + 1])
        scores = shared.standard_normal(shape) + own.standard_normal(shape)
        best = np.argsort(-scores)[:, : self.depth]
        millionths = np.rint(np.take_along_axis(scores, best, 1) * 1e6) - np.arange(self.depth)  # none equal
        documents = (shared.integers(0, COLLECTION, (shape[0], 1)) + best * STRIDE) % COLLECTION
        return documents, (millionths + 2e7) / 1e6

    def lines(self, run, first):
        documents, scores = self.lists(first, run)
        query, rank = np.divmod(np.arange(documents.size), self.depth)
        mark, name = (pa.repeat(text, documents.size) for text in ("Q0", f"system{run}"))
        table = pa.table([first + query, mark, documents.ravel(), rank + 1, scores.ravel(), name], FIELDS)
        options = pa.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
        pa.csv.write_csv(table, text := pa.BufferOutputStream(), options)
        return text.getvalue()

    def write(self, path, only=None):
        with path.open("wb") as file:
            for run in range(self.runs) if only is None else [only]:
                file.writelines(in_order(partial(self.lines, run), range(0, self.queries, GROUP)))
        return path

    def group(self, first):
        """By query, run and rank."""
        return np.stack([self.lists(first, run)[0] for run in range(self.runs)], 1)

    def sizes(self, first):
        return [len(np.unique(lists)) for lists in self.group(first)]

    def fused(self, query):
        lists = self.group(query - query % GROUP)[query % GROUP]
        documents, columns = np.unique(lists, return_inverse=True)
        ranks = np.full((self.runs, len(documents)), (self.depth + 1 + len(documents)) / 2)
        np.put_along_axis(ranks, columns.reshape(lists.shape), np.arange(1, self.depth + 1), 1)
        tiers = tt.rank(tt.Ballots.from_ranks(ranks), backend="cpu").tiers
        return documents[np.lexsort((documents.astype(str), ranks.sum(axis=0), tiers))]

    def check(self, path):
        found = read(path)
        sizes = np.concatenate(list(in_order(self.sizes, range(0, self.queries, GROUP))))
        is_right = np.array_equal(found["query"], np.repeat(np.arange(self.queries), sizes))
        for query in np.linspace(0, self.queries - 1, CHECKED, dtype=int).tolist():
            own = found["document"].slice(sizes[:query].sum(), sizes[query])
            is_right &= np.array_equal(own, self.fused(query))
        if not is_right:
            raise SystemExit("the fused run is wrong")
        path.unlink()


def read(path):
    options = pa.csv.ReadOptions(column_names=FIELDS), pa.csv.ParseOptions(delimiter=" ")
    return pa.csv.read_csv(path, *options)


def fuse(path, output, method="schulze", stages=None):
    meeting = tt.rank_questions(path, method=method)
    meeting.save(output)
    if stages is not None:
        stages.append(meeting.finished().timings)


class Bench:
    def __init__(self, runs, folder, rounds, peer):
        self.runs, self.folder, self.rounds, self.peer = runs, folder, rounds, peer
        self.path, self.output = runs.write(folder / "runs.txt"), folder / "fused.trec"
        self.small = runs._replace(queries=GROUP).write(folder / "small.txt")
        self.arrow = fastest(read, self.path)
        shape = " × ".join(f"{number:,}" for number in runs)
        print(f"{shape}, {self.path.stat().st_size / 1e6:,.0f} MB; {hardware(['cpu'])}")
        self.say("Arrow's reading", self.arrow)

    def say(self, what, seconds, more=""):
        print(f"{what:<18}{seconds:7.2f} s {seconds / self.arrow:6.1f} × Arrow  {more}", flush=True)

    def library(self):
        for method in ("schulze", "borda", "rrf"):
            fuse(self.small, self.output, method)
            seconds = fastest(fuse, self.path, self.output, method, stages := [], rounds=self.rounds)
            best = min(stages, key=lambda timings: sum(timings.values()))
            self.say(method, seconds, ", ".join(f"{stage} {own:.2f}" for stage, own in best.items()))
            if method == "schulze":
                self.runs.check(self.output)

    def command(self):
        def run(path):
            arguments = [sys.executable, "-m", "tallytree_app", "rank", path, "-o", self.output]
            subprocess.run(arguments, check=True, capture_output=True)

        run(self.small)
        self.say("command line", fastest(run, self.path, rounds=self.rounds))
        self.runs.check(self.output)

    def http(self):
        sys.path.insert(0, str(Path(__file__).parents[1]))
        from tests.workers.running import serving

        def run(path):
            job = client.elections.submit(path, all_questions=True)
            job.wait()
            job.download("run.trec", self.output)

        threads = {"NUMBA_NUM_THREADS": str(num_threads())}
        with (
            serving(self.folder / "service", variables=threads, warm_up=True) as service,
            tt.Client(str(service.http.base_url)) as client,
        ):
            run(self.small)
            self.say("over HTTP", fastest(run, self.path, rounds=self.rounds))
        self.runs.check(self.output)

    def growth(self):
        larger = self.runs._replace(queries=10 * self.runs.queries)
        for runs, path in ((self.runs, self.path), (larger, larger.write(self.folder / "larger.txt"))):
            arguments = [sys.executable, "-c", FRESH, self.output, self.small, path]
            said = subprocess.check_output(arguments, text=True)
            before, _, peak, seconds = map(float, re.findall(r"(?:VmHWM|Seconds):\s*([\d.]+)", said))
            runs.check(self.output)
            print(f"{runs.queries:>9,} queries: {seconds:.2f} s, {(peak - before) * 1024 / 1e6:,.0f} MB")

    def ranx(self):
        for run in range(self.runs.runs):
            self.runs._replace(queries=GROUP).write(self.folder / f"small-{run}.txt", run)
            self.runs.write(self.folder / f"whole-{run}.txt", run)
        times = subprocess.check_output([self.peer, "-W", "ignore", "-c", RANX, self.folder, *RANX_METHODS])
        for (theirs, method), said in zip(RANX_METHODS.items(), times.split(), strict=True):
            if method:
                fuse(self.path, self.folder / "ranking.csv", method)
                own = pa.csv.read_csv(self.folder / "ranking.csv").select(["question", "candidate", "score"])
                both = read(self.folder / f"{theirs}.trec").join(
                    own, ["query", "document"], ["question", "candidate"], "full outer", "_ranx"
                )
                if not np.allclose(pc.divide(both["score"], both["score_ranx"]), 1, rtol=1e-12, atol=0):
                    raise SystemExit(f"ranx and tallytree disagree about {method}")
            self.say(f"ranx, {theirs}", float(said), f"all {len(both):,} scores agree" if method else "")


def main(
    parts: Annotated[list[str] | None, typer.Argument()] = None,
    queries: int = 10_000,
    runs: int = 5,
    depth: int = 100,
    rounds: int = 3,
    peer: str = sys.executable,
):
    if not set(parts or ()) <= {"library", "command", "http", "growth", "ranx"}:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Runs(queries, runs, depth), Path(folder), rounds, peer)
        for part in parts or ["library", "command", "http"]:
            getattr(bench, part)()


if __name__ == "__main__":
    typer.run(main)
