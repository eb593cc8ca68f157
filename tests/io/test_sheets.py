import io
import struct
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return io.BytesIO(file.getvalue())


def parquet(**columns):
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_a_sheet_keeps_names_and_weights():
    graph = tt.read_graph(workbook(Roads=[["Roads"], [], ["from", "to", "km"], [7, "007", 0.1], [7, 8, 2]]))
    assert graph.names_of(graph.targets).to_pylist() == ["007", "8"]
    assert (graph.num_vertices, graph.weights.tolist()) == (3, [0.1, 2])


def test_an_error_names_the_row_of_the_sheet():
    with pytest.raises(tt.InputError, match="line 4: the weight"):
        tt.read_graph(workbook(Roads=[[], [], [None, "from", "to", "weight"], [None, "a", "b", "far"]]))


def test_one_of_several_sheets_must_be_chosen():
    sheets = {"Old": [["Ash", "Elm"], [1, 2]], "New": [["Ash", "Elm"], [2, 1]]}
    with pytest.raises(tt.InputError) as refusal:
        tt.read_ballots(workbook(**sheets))
    assert (refusal.value.option, refusal.value.choices) == ("sheet", ("Old", "New"))
    assert tt.read_ballots(workbook(**sheets), sheet="New")[0].tiers == [[1], [0]]


def test_parquet_keeps_exact_weights_and_missing_ranks():
    for weights in ([2**62 + 1, -1], [0.1 + 0.2, 1e-300]):
        assert tt.read_graph(parquet(a=[1, 2], b=[2, 3], weight=weights)).weights.tolist() == weights
    ballots = tt.read_ballots(parquet(Ash=[2.0, None, None], Elm=[1, 1, None]))
    assert [ballot.tiers for ballot in ballots] == [[[1], [0]], [[1]], []]


@pytest.mark.parametrize("file", [workbook(Roads=[["a", "b"]]), parquet(a=[1], b=[2])])
def test_a_file_that_is_cut_short_is_refused(file):
    with pytest.raises(tt.InputError, match="damaged"):
        tt.read_graph(io.BytesIO(file.getvalue()[:-40]))


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_laid_out():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "a"
    book.save(file := io.BytesIO())
    with pytest.raises(tt.InputError, match="past the limit"):
        tt.read_graph(io.BytesIO(file.getvalue()))


def ods(rows):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Roads">{rows}</table:table>')
    return io.BytesIO(file.getvalue())


def test_an_ods_sheet_is_read():
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(1)}{cell(n)}{cell(n / 2)}</table:table-row>" for n in (2, 3))
    padding = '<table:table-cell table:number-columns-repeated="1024"/>'
    rows += f'<table:table-row table:number-rows-repeated="1048574">{padding}</table:table-row>'
    assert tt.read_graph(ods(rows)).weights.tolist() == [1, 1.5]


def test_a_hidden_sheet_is_passed_over():
    book = openpyxl.load_workbook(workbook(Notes=[["form"]], Votes=[["Ash", "Elm"], [2, 1]]))
    book["Notes"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    assert tt.read_ballots(io.BytesIO(file.getvalue())).candidates == ("Ash", "Elm")


REPEATED_CELL = (
    '<table:table-cell table:number-columns-repeated="99" office:value-type="float" office:value="1"/>'
)


@pytest.mark.parametrize(
    "file",
    [
        ods(" " * 200_000),
        ods(f'<table:table-row table:number-rows-repeated="99">{REPEATED_CELL}</table:table-row>'),
        workbook(Votes=[["x" * 5000]] * 50),
        parquet(a=["x" * 5000] * 50),
        parquet(a=[1] * 500_000),
    ],
    ids=["packed", "repeated", "shared text", "dictionary", "runs"],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(file, set_limit):
    assert len(file.getvalue()) < 20_000
    set_limit(max_parsed_bytes=100_000, max_unpacked_bytes=100_000)
    with pytest.raises(tt.InputError, match="past the limit"):
        tt.read_ballots(file)


@pytest.mark.parametrize(
    "file",
    [
        ods("<table:table-row>" + REPEATED_CELL.replace("99", "2") + "</table:table-row>"),
        parquet(a=["x"], b=[2]),
    ],
)
def test_a_damaged_file_is_read_or_refused(file):
    read_or_refuse_when_damaged(tt.read_graph, file.getvalue(), "table")


SHAPES = [struct.pack("<BIdd", 1, 1, x, 2) for x in (0.1, 2)]


@pytest.mark.parametrize("values", [SHAPES, SHAPES[1:] * 2, [["x"], []], [{"x": 1}, None]])
def test_a_parquet_column_of_bytes_or_lists_matters_only_if_it_is_used(values):
    roads = {"one": ["a", "b"], "shape": values, "other": ["b", "c"], "km": [3, 4]}
    graph = tt.read_graph(parquet(**roads))
    assert (graph.weights.tolist(), graph.rows([1])["shape"].to_pylist()) == ([3, 4], values[1:])
    places = tt.read_graph(parquet(shape=values, town=["Graz", "Linz"], lat=[47.1, 48.3], lon=[15.4, 14.3]))
    assert places.reading.columns_left_out == ["shape"]
    ballots = tt.read_ballots(parquet(Ash=[1, 2], Elm=[2, 1], shape=values))
    assert ballots.candidates == ("Ash", "Elm")
    assert '"shape"' in ballots.warnings[0]
    for file, options in [
        (parquet(**roads), {"weight": "shape"}),
        (parquet(source=values, target=["a", "b"], km=[3, 4]), {}),
        (parquet(town=["Graz", "Linz"], shape=values), {}),
    ]:
        with pytest.raises(tt.InputError, match="holds lists, records or bytes"):
            tt.read_graph(file, **options)


@pytest.mark.parametrize("read", [tt.read_graph, tt.read_ballots])
def test_a_web_page_is_told_what_it_is(read):
    for page in (b"\n<!DOCTYPE html>\n<p>Ash > Elm", b'<table border="1">\n<tr><td>1</td></tr></table>'):
        with pytest.raises(tt.InputError, match=r"HTML.*as CSV"):
            read(io.BytesIO(page))
