"""Parquet, Feather and frames give the same."""

import io
import warnings

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import tallytree as tt


def parquet(table):
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def feather(table, version=2):
    with warnings.catch_warnings(action="ignore"):
        pyarrow.feather.write_feather(table, file := io.BytesIO(), version=version)
    return io.BytesIO(file.getvalue())


def frame(table):
    return table


@pytest.mark.parametrize("saved", [parquet, feather, frame])
def test_columns_of_views_reach_the_downloads(saved, tmp_path):
    text = pa.string_view()
    table = pa.table(
        {
            "source": pa.array(["a", "b", "a"], text),
            "target": pa.array(["b", "c", "c"], text),
            "weight": [1, 9, 2],
            "code": pa.array([b"x", b"y", b"z"], pa.binary_view()),
            "tags": pa.array([["x"], [], ["y"]], pa.list_(text)),
            "owner": pa.array([{"name": "x"}] * 3, pa.struct({"name": text})),
        }
    )
    tree = tt.spanning_tree(tt.read_graph(saved(table)))
    assert tree.to_arrow().to_pylist() == table.to_pylist()[::2]
    for suffix in ("csv", "parquet", "json", "graphml"):
        tree.save(tmp_path / f"tree.{suffix}")


@pytest.mark.parametrize("saved", [parquet, feather, frame])
@pytest.mark.parametrize("size", [2, 1500])
def test_float32_is_read_by_its_shortest_digits(saved, size):
    numbers = [(at + 1) / 10 for at in range(size)]
    floats = pa.array(numbers, pa.float32())
    roads = pa.table({"source": range(size), "target": range(1, size + 1), "weight": floats})
    assert tt.read_graph(saved(roads)).weights.tolist() == numbers
    points = tt.read_graph(saved(pa.table({"x": floats, "y": floats})), metric="euclidean")
    assert points.coordinates[:, 0].tolist() == numbers


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("version", [1, 2])
def test_feather_is_read_without_a_warning(version):
    file = feather(pa.table({"source": ["a"], "target": ["b"], "weight": [3]}), version)
    assert tt.read_graph(file).weights.tolist() == [3]


@pytest.mark.parametrize("saved", [parquet, feather, frame])
@pytest.mark.parametrize("read", [tt.read_graph, tt.read_ballots])
def test_a_table_with_no_columns_is_refused(read, saved):
    with pytest.raises(tt.InputError, match="no columns"):
        read(saved(pa.table({})))
