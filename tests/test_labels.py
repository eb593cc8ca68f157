"""Labelled tables and arguments of the wrong type, given to the public functions."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallytree as tt

NAMES = ["Ash", "Birch", "Cedar"]
COUNTS = pd.DataFrame([[0, 2, 3], [7, 0, 6], [6, 3, 0]], NAMES, NAMES)
ORDER = [["Birch"], ["Cedar"], ["Ash"]]
RANKS = {"Ash": [3, 1], "Birch": [1, 2], "Cedar": [2, 3]}
FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


@pytest.mark.parametrize("frame", [COUNTS.iloc[[1, 2, 0]], COUNTS.iloc[:, ::-1]])
@pytest.mark.parametrize("candidates", [None, NAMES, NAMES[::-1]])
def test_a_matrix_is_aligned_by_its_labels(frame, candidates):
    result = tt.schulze(tt.Pairwise(frame, candidates))
    assert (result.ranking, result.warnings) == (ORDER, [])
    assert result.candidates == (candidates or list(frame.columns))
    in_order = frame.loc[frame.columns].to_numpy()
    assert np.array_equal(tt.strongest_paths(frame), tt.strongest_paths(in_order))


@pytest.mark.parametrize(
    "frame",
    [COUNTS, pl.from_pandas(COUNTS), pa.table(COUNTS.to_dict("list")), COUNTS.set_axis(range(3), axis=1)],
)
def test_a_matrix_keeps_its_names(frame):
    result = tt.schulze(tt.Pairwise(frame))
    assert (result.ranking, result.warnings) == (ORDER, [])


def test_given_names_rename_a_matrix_or_reorder_it():
    assert tt.schulze(tt.Pairwise(COUNTS, "xyz")).winners == ["y"]
    assert tt.schulze(tt.Pairwise(COUNTS, NAMES[1:] + NAMES[:1])).ranking == ORDER
    assert tt.schulze(tt.Pairwise(COUNTS.add_prefix("over "), NAMES)).ranking == ORDER


def test_numbers_are_labels_unless_the_diagonal_shows_that_pandas_made_them_up():
    sorted_rows = pd.DataFrame(COUNTS.to_numpy()).sort_values(0)
    assert tt.schulze(tt.Pairwise(sorted_rows)).winners == ["1"]
    only_columns = pd.DataFrame(COUNTS.to_numpy(), columns=[2, 0, 1])
    assert np.array_equal(tt.Pairwise(only_columns).matrix, COUNTS)


def test_labels_that_match_in_part_are_refused():
    with pytest.raises(tt.InputError, match='"Birch" is out of place'):
        tt.Pairwise(COUNTS.set_axis(["Birch", "Ash", "Oak"]))


@FRAMES
def test_ranks_keep_their_names(frame):
    result = tt.schulze(tt.Ballots.from_ranks(frame(RANKS), counts=[2, 1]))
    assert (result.ranking, result.warnings) == (ORDER, [])
    named = tt.schulze(tt.Ballots.from_ranks(frame(RANKS), ["Cedar", "Ash", "Birch"], [2, 1]))
    assert (named.ranking, named.warnings) == (ORDER, [])


def test_counts_and_masks_follow_the_labels():
    ranks = pd.DataFrame(RANKS, ["north", "south"])
    mask = (ranks == 1).iloc[::-1, ::-1]
    ballots = tt.Ballots.from_ranks(ranks, NAMES, pd.Series({"south": 1, "north": 2}), no_opinion=mask)
    assert [(ballot.voters, ballot.no_opinion) for ballot in ballots] == [(2, [1]), (1, [0])]


@FRAMES
@pytest.mark.parametrize(
    ("north", "east"),
    [("lat", "lon"), ("LATITUDE", "LONGITUDE"), ("stopLat", "stop_lng"), ("a", "long"), ("y", "x")],
)
def test_degrees_are_found_by_their_labels(frame, north, east):
    for columns in ({north: [60, 60], east: [0, 10]}, {east: [0, 10], north: [60, 60]}):
        tree = tt.spanning_tree(tt.Points(frame(columns), "haversine"))
        assert (round(tree.total_weight), tree.warnings) == (555, [])


def test_points_take_their_names_from_the_index():
    places = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, ["mill", "barn"])
    assert tt.Points(places).names.to_pylist() == ["mill", "barn"]
    assert "index repeats" in tt.Points(places.set_axis(["mill", "mill"])).warnings[0]
    assert tt.Points(places, names=pd.Series({"barn": "B", "mill": "M"})).names.to_pylist() == ["M", "B"]


def test_a_graph_aligns_series_unless_their_index_only_counts():
    edges = pd.DataFrame({"a": [0, 1], "b": [1, 2], "km": [9, 4]}, ["old", "new"])
    assert tt.Graph(edges.a, edges.b, edges.km.sort_values()).weights.tolist() == [9, 4]
    edges = edges.set_axis([1, 0])
    assert tt.Graph(edges.a, edges.b, pd.Series([9, 4])).weights.tolist() == [9, 4]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda *_: tt.schulze("votes.csv"), "not str; pass read_ballots"),
        (lambda *_: tt.schulze(COUNTS), "not DataFrame; pass read_ballots"),
        (lambda *_: tt.spanning_tree(np.eye(3)), "not ndarray; .* Points"),
        (lambda *_: tt.strongest_paths("counts.csv"), "an array of numbers, not str"),
        (lambda *_: tt.Ballots(NAMES, [[1, 2, 3]]), "from_ranks"),
        (lambda *_: tt.Pairwise(COUNTS.reset_index()), "read_ballots"),
        (lambda *_: tt.Pairwise(COUNTS, 3), "a list of names, not int"),
        (lambda *_: tt.Points(COUNTS, names=3), "a list of names, not int"),
        (lambda *_: tt.Points(COUNTS.reset_index()), "read_graph"),
        (lambda *_: tt.Client(8000), "address"),
        (lambda result, _: result.why(0, 1), "a candidate's name, as text"),
        (lambda result, _: result.save(None), "path must be"),
        (lambda _, tree: tree.save(3), "path must be"),
        (lambda _, tree: tree.edge_table("1"), "whole number"),
        (lambda _, tree: tree.graph.names_of(["mill"]), "whole numbers"),
    ],
)
def test_a_wrong_type_is_told_what_to_pass(call, advice):
    with pytest.raises(tt.InputError, match=advice):
        call(tt.schulze(tt.Pairwise(COUNTS)), tt.spanning_tree(tt.Graph([0], [1])))
