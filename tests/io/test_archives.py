import io
import zipfile

import pyarrow as pa
import pyarrow.feather
import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged

EDGES = "from,to,km\na,b,2\nb,c,3\n"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return io.BytesIO(file.getvalue())


def feather(rows, compression):
    table = pa.table({"from": ["a"] * rows, "to": ["b"] * rows, "km": [2.5] * rows})
    pyarrow.feather.write_feather(table, file := io.BytesIO(), compression)
    return io.BytesIO(file.getvalue())


def test_a_zip_from_macos_holds_one_file():
    file = zipped({"roads/": "", "roads/edges.csv": EDGES, "__MACOSX/roads/._edges.csv": "\0"})
    assert tt.spanning_tree(tt.read_graph(file)).total_weight == 5


def test_a_zip_of_several_files_names_them():
    with pytest.raises(tt.InputError, match=r"must hold one file.*a\.csv.*b\.csv"):
        tt.read_graph(zipped({"a.csv": EDGES, "b.csv": EDGES}))


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
def test_feather_is_read_in_any_compression(compression):
    assert tt.spanning_tree(tt.read_graph(feather(3, compression))).total_weight == 2.5


@pytest.mark.parametrize("file", [zipped({"a.csv": EDGES * 10_000}), feather(100_000, "zstd")])
def test_what_unpacks_past_the_limit_is_refused(file, set_limit):
    set_limit(max_unpacked_bytes=100_000)
    with pytest.raises(tt.InputError, match="MAX_UNPACKED_BYTES"):
        tt.read_graph(file)


@pytest.mark.parametrize("file", [zipped({"a.csv": EDGES}), feather(3, "lz4")], ids=["zip", "feather"])
def test_a_damaged_archive_is_read_or_refused(file):
    read_or_refuse_when_damaged(tt.read_graph, file.getvalue(), "table")


@pytest.mark.parametrize("compression", [zipfile.ZIP_LZMA, zipfile.ZIP_BZIP2])
def test_damage_is_refused_under_any_compression(compression):
    file = bytearray(zipped({"a.csv": EDGES * 20}, compression).getvalue())
    assert tt.read_graph(io.BytesIO(zipped({"a.csv": EDGES}, compression).getvalue())).num_edges == 2
    file[44:54] = b"\xff" * 10
    with pytest.raises(tt.InputError, match="damaged"):
        tt.read_graph(io.BytesIO(file))
