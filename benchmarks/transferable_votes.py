"""Times Scottish and Meek STV on the CPU, for 1 M ballots among 30 candidates.

    python benchmarks/transferable_votes.py

Each time runs to the whole report, from the ballots in memory or from a BLT file, and is the second of two
runs. Off the clock, NumPy recounts the rounds.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
from numpy.typing import NDArray

import tallytree as tt
from tallytree.elections.report import ElectionReport
from tallytree_app.bench.timing import hardware, timed

BALLOTS, SIZE = 1_000_000, 30
NAMES = [f"C{number:02}" for number in range(SIZE)]
BLANK = SIZE  # fills a ballot after its last preference


def electorates() -> Iterator[tuple[str, int, NDArray[np.int8]]]:
    """A title, the seats, and each ballot's candidates in order."""
    rng = np.random.default_rng(0)
    noise = rng.gumbel(size=(BALLOTS, SIZE)).astype(np.float32)
    parties = 2 * (rng.integers(5, size=(BALLOTS, 1)) == np.arange(SIZE) % 5)
    order = np.argsort(-(noise + parties + rng.normal(0, 0.7, SIZE)), axis=1).astype(np.int8)
    lengths = rng.geometric(1 / 6, (BALLOTS, 1))
    yield "five parties, 6 ranked on average", 7, np.where(np.arange(SIZE) < lengths, order, np.int8(BLANK))
    yield "five parties, all ranked", 15, order
    yield "at random, all ranked", 10, np.argsort(noise, axis=1).astype(np.int8)


def write_blt(path: Path, orders: NDArray[np.int8], seats: int) -> None:
    words = np.array([b"%2d " % (number + 1) for number in range(SIZE)] + [b"\0\0\0", b"1  ", b"0\n\0"])
    lines = words[np.pad(orders, ((0, 0), (1, 1)), constant_values=((0, 0), (BLANK + 1, BLANK + 2)))]
    body = lines.tobytes().replace(b"\0", b"").replace(b"  ", b" ").replace(b"  ", b" ")
    names = "".join(f'"{name}"\n' for name in [*NAMES, "Benchmark"])
    path.write_bytes(b"%d %d\n" % (SIZE, seats) + body + b"0\n" + names.encode())


def check_scottish(orders: NDArray[np.int8], report: ElectionReport) -> None:
    """Moves the papers from pile to pile, as the Order does."""
    holders, values = orders[:, 0].copy(), np.full(len(orders), 10**5)
    takes = np.arange(SIZE + 1) < SIZE
    for each in report.rounds or []:
        votes = np.bincount(holders, values, SIZE + 1)
        assert all(votes[at] / 10**5 == each.votes[NAMES[at]] for at in np.flatnonzero(takes))
        takes[[NAMES.index(name) for name in each.elected + each.eliminated]] = False
        for giver in map(NAMES.index, each.surplus_of + each.eliminated):
            pile = np.flatnonzero(holders == giver)
            if each.surplus_of:
                values[pile] = (
                    values[pile] * int(votes[giver] - (each.quota or 0) * 10**5) // int(votes[giver])
                )
            open_to = takes[orders[pile]]
            holders[pile] = np.where(open_to.any(axis=1), orders[pile, open_to.argmax(axis=1)], BLANK)


def check_meek(orders: NDArray[np.int8], report: ElectionReport) -> None:
    """The last two rounds' votes follow from their keep factors, in floating point."""
    for each in (report.rounds or [])[-2:]:
        keeps = np.array([each.keep_factors.get(name, name in each.votes) for name in NAMES] + [0])
        left, votes = np.ones(len(orders)), np.zeros(SIZE + 1)
        for column in orders.T:
            votes += np.bincount(column, kept := left * keeps[column], SIZE + 1)
            left -= kept
        assert all(abs(votes[NAMES.index(name)] - own) < 0.01 for name, own in each.votes.items())


def speed() -> None:
    print(hardware(["cpu"]))
    print(f"{'1 M ballots among 30':36} Seats  Method         Rounds    Count  CPU time  From BLT")

    def counted(source: Path | tt.Ballots | tt.Pairwise, method: str) -> ElectionReport:
        return tt.rank(
            tt.read_ballots(source) if isinstance(source, Path) else source, method, backend="cpu"
        ).report()

    for title, seats, orders in electorates():
        with tempfile.TemporaryDirectory() as folder:
            write_blt(path := Path(folder, "ballots.blt"), orders, seats)
            ballots = tt.read_ballots(path)
            for method, check in (("scottish_stv", check_scottish), ("meek_stv", check_meek)):
                check(orders, report := counted(ballots, method))
                assert len(report.elected or ()) == seats
                started = process_time()
                _, count = timed(partial(counted, ballots, method))
                busy = process_time() - started
                _, whole = timed(partial(counted, path, method))
                times = f"{count:7.2f} s{busy:8.2f} s{whole:8.2f} s"
                print(f"{title:36}{seats:6}  {method:14}{len(report.rounds or ()):7}{times}", flush=True)


if __name__ == "__main__":
    speed()
