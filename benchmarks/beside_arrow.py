"""Reading a large file beside `pyarrow.csv.read_csv`, the memory that it takes, and the start of a command.

    python benchmarks/beside_arrow.py [speed] [memory] [growth] [start]

speed    The fastest of five reads in one process, over Arrow's on the same rows as CSV. For a wide file, over
         the time that Arrow's rate per byte on the tall file would give.
memory   The peak of a fresh process that reads the file, over that of one that reads a sample. `result` is
         the arrays that it returns.
growth   The time for ten times the rows, over that for the rows.
start    `rank` and `mst` on a small file, over importing NumPy, pydantic and Typer.
"""

import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

import tallytree as tt

TREES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]
EXAMPLES = Path(__file__).parents[1] / "examples"


def as_csv(table):
    file = io.BytesIO()
    pa.csv.write_csv(table, file, pa.csv.WriteOptions(include_header=False, quoting_style="none"))
    return ",".join(table.column_names).encode() + b"\n" + file.getvalue()


def as_parquet(table):
    file = io.BytesIO()
    pa.parquet.write_table(table, file)
    return file.getvalue()


def labelled(prefix, numbers):
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def edges(count, named=False):
    rng = np.random.default_rng(0)
    ends = [labelled("site-", side) if named else side for side in rng.integers(0, count // 5, (2, count))]
    return pa.table([*ends, rng.random(count)], ["source", "target", "weight"])


def ranks(voters, candidates):
    return np.random.default_rng(0).permuted(
        np.tile(np.arange(1, candidates + 1, dtype=np.int16), (voters, 1)), axis=1
    )


def tall(count):
    return as_csv(pa.table(list(ranks(count, 10).T), TREES))


def wide(count, head, prefix=""):
    return "\n".join(
        [head, *(prefix + ",".join(map(str, row)) for row in ranks(count, 4096).tolist()), ""]
    ).encode()


def long_rows(count):
    voters, candidates = np.divmod(np.arange(count), 10)
    columns = labelled("v", voters), pa.array(TREES).take(candidates), ranks(count // 10, 10).ravel()
    return as_csv(pa.table(list(columns), ["voter", "candidate", "rank"]))


def headers(count):
    return ",".join(f"c{number}" for number in range(count))


# Each file's reader, its number of rows, and what makes it.
FILES = {
    "edges, CSV": ("read_graph", 5_000_000, lambda count: as_csv(edges(count))),
    "edges, Parquet": ("read_graph", 5_000_000, lambda count: as_parquet(edges(count))),
    "edges with names, CSV": ("read_graph", 5_000_000, lambda count: as_csv(edges(count, named=True))),
    "ballots of 10 ranks": ("read_ballots", 2_000_000, tall),
    "ballots of 4,096, CSV": ("read_ballots", 2000, lambda count: wide(count, headers(4096))),
    "ballots of 4,096, PrefLib": (
        "read_ballots",
        2000,
        lambda n: wide(n, "# NUMBER ALTERNATIVES: 4096", "1: "),
    ),
    "rows of one mark": ("read_ballots", 4_000_000, long_rows),
    "lines a>b": ("read_ballots", 2_500_000, lambda count: b"a>b\n" * count),
    "rows of two ranks": (
        "read_ballots",
        10_500_000,
        lambda count: b"Ash,Elm\n" + b"1,2\n2,1\n" * (count // 2),
    ),
    "short rows, 2,000 headers": (
        "read_ballots",
        22_000,
        lambda n: f"{headers(2000)}\n".encode() + b"1,2\n" * n,
    ),
    "commas on one line": ("read_ballots", 50_000_000, lambda count: b"," * count),
}
TIMED = list(FILES)[:7]

PEAK = """
import sys, tallytree as tt
for path in sys.argv[2:]:
    try:
        found = getattr(tt, sys.argv[1])(path)
        arrays = found.marks if hasattr(found, "marks") else (found.sources, found.targets, found.weights)
        print(open("/proc/self/status").read(), "Result:", sum(array.nbytes for array in arrays) >> 10)
    except tt.InputError:
        print(open("/proc/self/status").read(), "Result: 0")
"""


def fastest(work, *arguments, rounds=5):
    seconds = []
    for _ in range(rounds):
        started = perf_counter()
        work(*arguments)
        seconds.append(perf_counter() - started)
    return min(seconds)


def speed(path):
    arrow = per_byte = 0
    for name in TIMED:
        reader, count, make = FILES[name]
        size = path.write_bytes(make(count))
        if "4,096" in name:
            arrow = size * per_byte
        elif "Parquet" not in name:
            arrow = fastest(pa.csv.read_csv, path)
            per_byte = arrow / size
        own = fastest(getattr(tt, reader), path)
        print(
            f"{count:>11,} {name:<27}{size / 1e6:5.0f} MB {own:6.2f} s, {own / arrow:4.1f} × Arrow",
            flush=True,
        )


def memory(path):
    sample = path.with_name("sample")
    for name, (reader, count, make) in FILES.items():
        size = path.write_bytes(make(count)) / 1e6
        sample.write_bytes(FILES[TIMED[0]][2](100_000) if reader == "read_graph" else tall(100_000))
        said = subprocess.check_output([sys.executable, "-c", PEAK, reader, sample, path], text=True)
        before, _, peak, result = (
            int(kib) * 1024 / 1e6 for kib in re.findall(r"(?:VmHWM|Result):\s*(\d+)", said)
        )
        print(
            f"{count:>11,} {name:<27}{size:6.1f} MB takes {peak - before:4.0f} MB, result {result:4.0f} MB",
            flush=True,
        )


def growth(path):
    for name in list(FILES)[:8]:
        (reader, count, make), seconds = FILES[name], []
        for rows in (count // 5, count * 2):
            path.write_bytes(make(rows))
            seconds.append(fastest(getattr(tt, reader), path, rounds=2))
        print(
            f"{name:<27}{seconds[0]:5.2f} s to {seconds[1]:5.2f} s, {seconds[1] / seconds[0]:4.1f} ×",
            flush=True,
        )


def start(_):
    def run(*arguments):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    imports = fastest(run, "-c", "import numpy, pydantic, typer", rounds=9)
    for command, file in (("rank", "lunch.txt"), ("mst", "cables.csv")):
        own = fastest(run, "-m", "tallytree_app", command, EXAMPLES / file, rounds=9)
        print(f"{command} {file}: {own:.2f} s, {own / imports:.1f} × the imports")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, growth, start)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or parts:
            parts[part](Path(folder, "input"))
