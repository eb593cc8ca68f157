"""Bytes as text, and files that are no text."""

import bz2
import io
import lzma
import pickle
import random
import sqlite3
import tarfile

import pytest

import tallytree as tt

READERS = pytest.mark.parametrize("read", [tt.read_graph, tt.read_ballots])


def roads(names):
    return "from,to,km\r\n" + "".join(f"{names[0]},{name},{km}\r\n" for km, name in enumerate(names[1:], 1))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("Windows-1252", "Hélène Crème Besançon"),
        ("Windows-1252", "Muñoz Peña Ruiz"),
        ("Windows-1252", "Århus Køge O’Neil"),
        ("Windows-1250", "Łódź Toruń Kraków"),
        ("Windows-1251", "Москва Казань Тверь"),
        ("Windows-1253", "Αθήνα Πάτρα Βόλος"),
        ("CP932", "東京 さくら ラーメン"),
    ],
)
def test_a_code_page_is_stated_as_a_fact(encoding, names):
    graph = tt.read_graph(io.BytesIO(roads(names.split()).encode(encoding)))
    assert graph.names.to_pylist() == names.split()
    assert [assumed.text for assumed in graph.reading.assumptions] == [f"The text is in {encoding}."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_no_assumption(encoding):
    names = ["Łódź", "Köln", "東京"]
    graph = tt.read_graph(io.BytesIO(roads(names).encode(encoding)), strict=True)
    assert graph.names.to_pylist() == names


def test_code_pages_that_a_few_names_cannot_tell_apart_are_all_choices():
    [assumed] = tt.read_graph(io.BytesIO(roads(["Tromsø", "Ærø"]).encode("cp1252"))).reading.assumptions
    assert {"windows-1252", "windows-1257"} <= set(assumed.choices)


@pytest.mark.parametrize("padding", ["", "x"])
def test_a_character_may_lie_across_the_end_of_the_sample(padding):
    text = f"from,to,km\n{padding}" + f"{'é' * 500},a,1\n" * 1100
    assert tt.read_graph(io.BytesIO(text.encode()), strict=True).num_edges == 1100


def test_a_late_byte_that_is_not_utf8_offers_its_encoding():
    file = b"from,to,km\n" + b"mill,barn,1\n" * 100_000 + "mill,café,2\n".encode("cp1252")
    with pytest.raises(tt.InputError, match="not valid utf-8") as refusal:
        tt.read_graph(io.BytesIO(file))
    assert refusal.value.line == 100_002
    assert "windows-1252" in refusal.value.choices


@READERS
def test_bytes_that_are_no_text_name_the_encoding(read):
    with pytest.raises(tt.InputError, match="set encoding") as refusal:
        read(io.BytesIO(random.Random(1).randbytes(500)))
    assert refusal.value.option == "encoding"


def database(statement):
    connection = sqlite3.connect(":memory:")
    connection.executescript(f"{statement}; create table roads (a, b)")
    content = connection.serialize()
    connection.close()
    return content


@READERS
@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("an SQLite database", lambda: database("select 1")),
        ("a PNG image", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        ("a bzip2 archive", lambda: bz2.compress(b"a,b\n")),
        ("an xz archive", lambda: lzma.compress(b"a,b\n")),
        ("a tar archive", lambda: tarfile.TarInfo("roads.csv").tobuf()),
        ("a Python pickle", lambda: pickle.dumps([1, 2])),
    ],
)
def test_a_foreign_file_is_told_what_it_is(read, kind, make):
    with pytest.raises(tt.InputError, match=f"^this is {kind}, which is not read; ") as refusal:
        read(io.BytesIO(make()))
    assert refusal.value.option is None
