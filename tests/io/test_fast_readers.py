"""Each fast reader against the plain one, on seeded files with a few random slips."""

import io
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from tallytree import InputError, read_ballots, read_graph
from tallytree.elections.formats.builder import BallotBuilder
from tallytree.elections.formats.table.parts import Coder
from tallytree.graphs.formats.table import edges
from tallytree.io import pieces
from tallytree.io.tables import arrow_files, table
from tallytree.progress import listening

NAMES = ["Ash", "Birch", "Red oak", "Élm", "Fir-2", "杉", "7up"]
SLIPS = [*'0179 ,;:>={}#"*/-.\t\r\n\0\xa0a', "\r\n", "/* ", " */", "\n\n", " 0\n", "10:30", "99999999999"]


def tiers(rng):
    order = rng.sample(range(len(NAMES)), rng.randint(0, len(NAMES)))
    found = []
    for candidate in order:
        found.append([candidate]) if not found or rng.random() < 0.8 else found[-1].append(candidate)
    return found


def spelled(rng, names, between, tied, around=("", "")):
    places = [
        tied.join(names[at] for at in tier).join(around if tier[1:] else ("", "")) for tier in tiers(rng)
    ]
    return between.join(places)


NUMBERS = [str(number) for number in range(1, len(NAMES) + 1)]


def preflib(rng, size):
    head = [f"# ALTERNATIVE NAME {number}: {name}" for number, name in zip(NUMBERS, NAMES, strict=True)]
    comma = rng.choice([",", ", "])
    return head + [f"{rng.randint(1, 300)}: {spelled(rng, NUMBERS, comma, comma, '{}')}" for _ in range(size)]


def older_preflib(rng, size):
    head = [str(len(NAMES)), *map(",".join, zip(NUMBERS, NAMES, strict=True)), f"{size},{size},{size}"]
    return head + [f"1,{spelled(rng, NUMBERS, ',', ',', '{}')}" for _ in range(size)]


def blt(rng, size):
    ballots = [
        f"{rng.randint(1, 300)} {spelled(rng, NUMBERS, ' ', '=')} 0".replace("  ", " ") for _ in range(size)
    ]
    return [f"{len(NAMES)} 1", *ballots, "0", *(f'"{name}"' for name in [*NAMES, "Trees"])]


def typed_lines(rng, size):
    between, tied = rng.choice([(">", "="), (" > ", " = "), (", ", "=")])
    return [rng.choice(["", "1:", "12: "]) + spelled(rng, NAMES, between, tied) for _ in range(size)]


def abif(rng, size):
    tokens = [f"c{number}" for number in NUMBERS]
    head = [f"={token}:[{name}]" for token, name in zip(tokens, NAMES, strict=True)]
    names = rng.choice([tokens, [f"[{name}]" for name in NAMES]])
    return head + [f"{rng.randint(1, 300)}:{spelled(rng, names, '>', '=')}" for _ in range(size)]


def rank_table(rng, size):
    cells = ["", *NUMBERS, *rng.choice([[], ["No opinion", "n/a", " 2", '"3"'], ["10", "250"]])]
    rows = [
        [f"v{rng.randrange(999)}@x.org", str(rng.randint(1, 9)), *rng.choices(cells, k=4)]
        for _ in range(size)
    ]
    return list(map(rng.choice(",;\t").join, [["Email", "Count", *NAMES[:4]], *rows]))


def place_table(rng, size):
    quote = rng.choice(["", '"'])
    rows = [[quote + name + quote for name in rng.sample([*NAMES, ""], 3)] for _ in range(size)]
    return list(map(",".join, [["Rank 1", "Rank 2", "Rank 3"], *rows]))


def long_table(rng, size):
    rows = [
        f"{voter},{name},{rank}"
        for voter in range(size // 3)
        for rank, name in enumerate(rng.sample(NAMES, 3), 1)
    ]
    return ["voter,candidate,rank", *rows]


def edge_table(rng, size):
    weight = rng.choice([rng.random, lambda: rng.randrange(100), lambda: round(rng.random(), 3)])
    return [
        "source,target,weight",
        *(f"{rng.randrange(40)},{rng.randrange(40)},{weight()}" for _ in range(size)),
    ]


# What these random numbers would otherwise be asked.
ANSWERS = {rank_table: {"columns": NAMES[:4], "count": "Count", "best": "lowest", "repeats": "all"}}


def outcome(read, content, **options):
    try:
        found = read(io.BytesIO(content), **options)
    except InputError as refusal:
        return str(refusal)
    if read is read_graph:
        names = found.names_of(np.arange(found.num_vertices)).to_pylist()
        arrays = found.sources, found.targets, found.weights
    else:
        names, arrays = found.candidates, found.marks
    return names, [(array.dtype, array.tobytes()) for array in arrays], found.warnings, found.reading


def counting_successes(monkeypatch, owner, name):
    successes, function = [], getattr(owner, name)

    def counted(*arguments):
        result = function(*arguments)
        successes.extend([True] if result else [])
        return result

    monkeypatch.setattr(owner, name, counted)
    return successes


@pytest.mark.parametrize(
    ("write", "format", "fast"),
    [
        (preflib, "preflib", (BallotBuilder, "add_numbered")),
        (older_preflib, "preflib", (BallotBuilder, "add_numbered")),
        (blt, "blt", (BallotBuilder, "add_numbered")),
        (typed_lines, "lines", (BallotBuilder, "add_named")),
        (abif, "abif", (BallotBuilder, "add_named")),
        (rank_table, "table", (Coder, "of_plain_lines")),
        (place_table, "table", (Coder, "of_plain_lines")),
        (long_table, "table", (Coder, "of_plain_lines")),
        (edge_table, "table", (edges, "plain_rows")),
    ],
)
def test_text_is_read_as_the_plain_reader_reads_it(write, format, fast, monkeypatch):
    read, successes = (
        read_graph if write is edge_table else read_ballots,
        counting_successes(monkeypatch, *fast),
    )
    monkeypatch.setattr(table, "_MOST_TOP_ROWS", 15)  # the fast readers start below the top
    results, options = [], {"format": format, **ANSWERS.get(write, {})}
    for seed in range(25 if format == "table" else 150):
        rng = random.Random(seed)
        text = rng.choice(["\n", "\r\n"]).join([*write(rng, 70), ""])
        for _ in range(seed % 3):
            at = rng.randrange(len(text) // 3, len(text))
            text = text[:at] + rng.choice(SLIPS) + text[at + rng.randrange(2) :]
        whole = outcome(read, text.encode(), **options)
        with monkeypatch.context() as patch:
            patch.setattr(pieces, "_FIRST_PIECE_BYTES", 300)
            patch.setattr(pieces, "_PIECE_BYTES", 150)
            plain = outcome(read, text.encode(), **options)
            patch.setattr(pieces, "_LARGE_BYTES", 0)
            assert outcome(read, text.encode(), **options) == plain, seed
        # A table's candidates are listed as its pieces name them. Only a piece counts a bare CR.
        assert whole == plain or format == "table" or "\r" in text.replace("\r\n", ""), seed
        results.append(plain)
    assert len(successes) > len(results)
    assert sum(isinstance(result, str) for result in results) < 0.7 * len(results)  # the refusals


@pytest.mark.parametrize("seed", range(40))
def test_typed_columns_are_read_as_their_text_is(seed, monkeypatch):
    rng, size = np.random.default_rng(seed), 1300
    ends = [
        lambda: rng.integers(0, 50, size),
        lambda: rng.integers(0, 50, size).astype(np.uint8),
        lambda: rng.integers(0, 50, size) * 10**15,
        lambda: rng.integers(-1, 50, size),
        lambda: rng.choice([" mill", "barn", "7", "é"], size),
    ][seed % 5]
    weights = [
        rng.random(size),
        rng.random(size).astype(np.float32),
        rng.integers(-9, 9, size),
        rng.integers(0, 9, size).astype(float),
        rng.integers(9, 11, size) * 1e9,
        np.append(rng.random(size - 1), np.inf),
        np.append(rng.random(size - 1), np.nan),
        pa.array([*range(size - 1), None]),
    ][seed % 8]
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table({"source": ends(), "target": ends(), "weight": weights}), file, 1100)
    monkeypatch.setattr(arrow_files, "CELLS_PER_BATCH", 3300)
    successes = counting_successes(monkeypatch, edges, "typed_rows")
    typed = outcome(read_graph, file.getvalue())
    monkeypatch.setattr(edges, "typed_rows", lambda *_: None)
    assert successes
    assert typed == outcome(read_graph, file.getvalue())


@pytest.mark.parametrize("write", [preflib, older_preflib, blt, typed_lines, abif])
def test_the_bound_on_parsing_does_not_apply_to_lines_of_ballots(write, set_limit):
    content = "\n".join(write(random.Random(0), 2000)).encode()
    whole = outcome(read_ballots, content)
    set_limit(max_parsed_bytes=2000)
    assert outcome(read_ballots, content) == whole and not isinstance(whole, str)


def test_a_row_of_very_many_cells_is_refused_before_it_is_split():
    with pytest.raises(InputError, match=r"line 1: .* for the cells of one row"):
        read_ballots(io.BytesIO(b"," * 5_000_000))


def test_reading_reports_how_far_it_is(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 20_000)
    heard = []
    with listening(lambda _, fraction: heard.append(fraction)):
        read_ballots(io.BytesIO("\n".join(blt(random.Random(0), 20_000)).encode()))
    assert len(heard) > 5 and heard == sorted(heard) and heard[0] < 0.5 and heard[-1] == 1
