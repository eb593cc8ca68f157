"""An election written in each format reads back equal, and a damaged file never crashes a reader."""

import csv
import io
import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.elections.formats.ballot_text import named, read

NAMES = ["Ash", "Érable", "Oak, red", 'Yew "old"', "Elm #2", "a > b", "7", "Fir: tall"]
PLAIN_NAMES = ["Ash", "Érable", "Red oak", "Yew's", "Elm (2)", "杉", "7", "Fir-tree"]


def in_quotes(name):
    return '"' + name.replace('"', '""') + '"'


def as_json(ballots):
    rows = [{"ranking": [[NAMES[at] for at in tier] for tier in tiers], "count": n} for n, tiers in ballots]
    return json.dumps({"candidates": NAMES, "ballots": rows})


def as_lines(ballots):
    def order(tiers):
        return " > ".join(" = ".join(in_quotes(NAMES[at]) for at in tier) for tier in tiers)

    return "".join(f"{count}: {order(tiers)}\n" for count, tiers in ballots)


def as_blt(ballots):
    rows = [[count, *("=".join(str(at + 1) for at in tier) for tier in tiers), 0] for count, tiers in ballots]
    lines = [f"{len(NAMES)} 1", *(" ".join(map(str, row)) for row in rows), "0"]
    return "\n".join([*lines, *map(in_quotes, NAMES), '"Trees"', ""])


def preflib_order(tiers):
    places = [",".join(str(at + 1) for at in tier) for tier in tiers]
    return ",".join(f"{{{place}}}" if "," in place else place for place in places)


def as_preflib(ballots):
    lines = ["# DATA TYPE: toi", f"# NUMBER VOTERS: {sum(count for count, _ in ballots)}"]
    lines += [f"# ALTERNATIVE NAME {number}: {name}" for number, name in enumerate(NAMES, 1)]
    return "\n".join(lines + [f"{count}: {preflib_order(tiers)}" for count, tiers in ballots])


def as_older_preflib(ballots):
    voters = sum(count for count, _ in ballots)
    lines = [str(len(NAMES)), *(f"{number},{name}" for number, name in enumerate(NAMES, 1))]
    lines.append(f"{voters},{voters},{len(ballots)}")
    return "\n".join(lines + [f"{count},{preflib_order(tiers)}" for count, tiers in ballots])


def as_abif(ballots):
    lines = ['{title: "Trees"}', *(f"=c{at}:[{name}]" for at, name in enumerate(NAMES))]
    orders = (">".join("=".join(f"c{at}" for at in tier) for tier in tiers) for _, tiers in ballots)
    return "\n".join(lines + [f"{count}:{order}" for (count, _), order in zip(ballots, orders, strict=True)])


def as_scored_abif(ballots):
    def scores(tiers):
        return ", ".join(
            f"{json.dumps(NAMES[at])}/{9 - place}" for at, place in sorted(places_of(tiers).items())
        )

    return "".join(f"{count}: {scores(tiers)}\n" for count, tiers in ballots)


def as_cvotes(ballots):
    def order(tiers):
        return " > ".join(" = ".join(PLAIN_NAMES[at] for at in tier) for tier in tiers) or "/EMPTY_RANKING/"

    lines = [f"{order(tiers)} * {count}" for count, tiers in ballots]
    return "\n".join([f"#/Candidates: {'; '.join(PLAIN_NAMES)}", *lines])


def as_debian(ballots):
    lines = [f" {'|' * at}/ Option {at + 1}--->: {name}" for at, name in enumerate(NAMES)]
    for count, tiers in ballots:
        lines += [f"V: {''.join(str(rank or '-') for rank in ranks_of(tiers))} \t1d7ba886"] * count
    return "\n".join(lines)


def as_csv(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue()


def as_rank_columns(ballots):
    return as_csv(
        [[*(f"Tree [{n}]" for n in NAMES), "Count"], *([*ranks_of(tiers), n] for n, tiers in ballots)]
    )


def as_place_columns(ballots):
    rows = [[n, *(NAMES[at] for [at] in tiers)] for n, tiers in ballots]
    return as_csv([["Count", *(f"Rank {place + 1}" for place in range(len(NAMES)))], *rows])


def as_long_rows(ballots):
    rows = [
        [f"v{voter}", name, rank, count]
        for voter, (count, tiers) in enumerate(ballots)
        for name, rank in zip(NAMES, ranks_of(tiers), strict=True)
    ]
    return as_csv([["voter", "candidate", "rank", "count"], *rows])


def as_ranking_cells(ballots):
    rows = [[n, "".join(f"{PLAIN_NAMES[at]};" for [at] in tiers)] for n, tiers in ballots]
    return as_csv([["Count", "Ranking"], *rows])


WRITERS = [(as_json, "json"), (as_lines, "lines"), (as_blt, "blt"), (as_abif, "abif")]
WRITERS += [(as_preflib, "preflib"), (as_older_preflib, "preflib"), (as_scored_abif, "abif")]
WRITERS += [(as_cvotes, "cvotes"), (as_debian, "debian"), (as_rank_columns, "table")]
WRITERS += [(as_place_columns, "table"), (as_long_rows, "table"), (as_ranking_cells, "table")]


def within_reach(write, ballots):
    """The ballots without what the format cannot hold."""
    if write in (as_place_columns, as_ranking_cells):
        return [(count, [[at] for tier in tiers for at in tier]) for count, tiers in ballots]
    return [(1, tiers) for _, tiers in ballots] if write is as_debian else ballots


def places_of(tiers):
    return {at: place for place, tier in enumerate(tiers, 1) for at in tier}


def ranks_of(tiers):
    return [places_of(tiers).get(at) for at in range(len(NAMES))]


def tiers_of(places):
    return [[at for at in places if places[at] == place] for place in sorted(set(places.values()))]


rankings = st.dictionaries(st.integers(0, len(NAMES) - 1), st.integers(0, 4)).map(tiers_of)
elections = st.lists(st.tuples(st.integers(1, 2**55), rankings), min_size=1, max_size=6)


@pytest.mark.parametrize(("write", "format"), WRITERS)
@settings(max_examples=25)
@given(ballots=elections.filter(lambda ballots: any(tiers for _, tiers in ballots)))
def test_an_election_reads_back_equal(write, format, ballots):
    ballots = within_reach(write, ballots)
    names = PLAIN_NAMES if write in (as_cvotes, as_ranking_cells) else NAMES
    layouts = {as_place_columns: "candidate_per_rank", as_long_rows: "row_per_mark"}
    found = read(
        write(ballots),
        layout=layouts.get(write),
        best="lowest" if write in (as_rank_columns, as_long_rows) else None,
    )
    assert found.reading.format == format
    assert named(found) == [(n, [sorted(names[at] for at in tier) for tier in tiers]) for n, tiers in ballots]


@pytest.mark.parametrize(("write", "format"), WRITERS)
def test_a_damaged_file_is_read_or_refused(write, format):
    ballots = within_reach(write, [(3, [[0], [1, 2]]), (12, [[3], [0]])])
    read_or_refuse_when_damaged(tt.read_ballots, write(ballots), format)


def as_npy(matrix):
    np.save(file := io.BytesIO(), matrix)
    return file.getvalue()


def as_labelled(matrix):
    return as_csv(
        [["", *NAMES[: len(matrix)]], *([NAMES[at], *row] for at, row in enumerate(matrix.tolist()))]
    )


@pytest.mark.parametrize("size", [2, 3, 8])
def test_a_pairwise_matrix_reads_back_equal(size):
    matrix = np.random.default_rng(size).integers(2**55, size=(size, size)) * (1 - np.eye(size, dtype=int))
    assert (read(as_labelled(matrix), layout="pairwise").matrix == matrix).all()
    for saved in (matrix, np.asfortranarray(matrix), matrix.astype(">u8")):
        assert (tt.read_ballots(io.BytesIO(as_npy(saved))).matrix == matrix).all()


def test_a_damaged_matrix_is_read_or_refused():
    matrix = np.array([[0, 3], [2, 0]])
    read_or_refuse_when_damaged(tt.read_ballots, as_npy(matrix), "npy")
    read_or_refuse_when_damaged(partial(tt.read_ballots, layout="pairwise"), as_labelled(matrix), "table")
