import datetime
import io
import random
import re
import struct
import zipfile
from datetime import timedelta

import olefile
import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
import xlwt

import tallytree as tt
from tallytree.io.tables import xls_size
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


def test_durations_under_time_are_weights():
    book = openpyxl.Workbook()
    for row in ["from", "to", "time"], ["a", "b", timedelta(minutes=90)], ["b", "c", timedelta(hours=26)]:
        book.active.append(row)
    for cell in book.active["C"][1:]:
        cell.number_format = "[h]:mm"
    book.save(file := io.BytesIO())
    assert tt.read_graph(io.BytesIO(file.getvalue())).weights.tolist() == [90 * 60, 26 * 3600]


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
    rows = "".join(f"<table:table-row>{cell(n - 1)}{cell(n)}{cell(n / 2)}</table:table-row>" for n in (2, 3))
    padding = '<table:table-cell table:number-columns-repeated="1024"/>'
    rows += f'<table:table-row table:number-rows-repeated="1048574">{padding}</table:table-row>'
    assert tt.read_graph(ods(rows)).weights.tolist() == [1, 1.5]


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Roads")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell == "#REF!":
                sheet.row(line).set_cell_error(column, cell)
            elif isinstance(cell, list):
                sheet.write_rich_text(line, column, cell)
            else:
                sheet.write(line, column, cell)
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def ods_roads(*weights):
    """The attributes of each weight's cell."""
    name = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    rows = [name("from") + name("to") + name("weight")]
    rows += [name("a") + name(f"b{at}") + f"<table:table-cell {cell}/>" for at, cell in enumerate(weights)]
    return ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))


def edited(file, *changes):
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as parts:
        for name in archive.namelist():
            part = archive.read(name)
            for pattern, new in changes:
                part = re.sub(pattern, new, part)
            parts.writestr(name, part)
    return io.BytesIO(copy.getvalue())


def roads(weight):
    return [["from", "to", "weight"], ["a", "b", weight], ["b", "c", 2]]


NO_VALUE = rb"<v ?/>|<v></v>"


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (workbook(Roads=roads("#REF!")), 'C2 holds the error "#REF!"'),
        (workbook(Roads=[[None] * 25 + row for row in roads("#N/A")]), 'AB2 holds the error "#N/A"'),
        (xls(roads("#REF!")), 'C2 holds the error "#REF!"'),
        (workbook(Roads=roads("=1/2")), "C2 holds a formula with no saved value"),
        (edited(workbook(Roads=roads("=1/2")), (NO_VALUE, b"")), "C2 holds a formula"),
        (edited(workbook(Roads=roads("=1/2")), (NO_VALUE, b"<v>0</v>")), "C2 holds a formula"),
        (ods_roads('table:formula="of:=1/2"'), "C2 holds a formula"),
    ],
)
@pytest.mark.parametrize("read", [tt.read_graph, tt.read_ballots])
def test_a_cell_without_a_value_is_refused_with_its_address(read, file, cause):
    with pytest.raises(tt.InputError, match=f"line 2: the cell {cause}"):
        read(io.BytesIO(file.getvalue()))


def test_a_formula_is_read_by_its_saved_value():
    calculated = (rb'fullCalcOnLoad="1"', b""), (NO_VALUE, b"<v>0</v>")
    assert tt.read_graph(edited(workbook(Roads=roads("=1-1")), *calculated)).weights.tolist() == [0, 2]
    blank = edited(workbook(Votes=[["Ash", "Elm"], ['=""', 1], [1, 2]]), (rb'r="A2"', b'r="A2" t="str"'))
    assert tt.read_ballots(blank)[0].tiers == [[1]]
    assert tt.read_graph(ods_roads('table:formula="of:=1/2" office:value="0.5"')).weights.tolist() == [0.5]


def test_an_error_in_a_skipped_row_or_another_sheet_does_no_harm():
    file = workbook(Old=roads("=1/2"), New=roads("#REF!"))
    assert tt.read_graph(file, sheet="New", skip_lines=[2]).weights.tolist() == [2]


def test_an_error_matters_only_in_a_column_that_is_used():
    rows = [["from", "to", "km", "note"], *([a, b, 2, "dry"] for a, b in ("ab", "bc", "cd", "de"))]
    assert len(tt.read_graph(workbook(Roads=[*rows, ["e", "f", 3, "#N/A"]])).rows([4])) == 1
    with pytest.raises(tt.InputError, match="the cell C6"):
        tt.read_graph(workbook(Roads=[*rows, ["e", "f", "#N/A", "dry"]]))
    votes = [["Ward", "Ash", "Elm"], *[["North", 1, 2]] * 4]
    assert tt.read_ballots(workbook(Votes=[*votes, ["#N/A", 2, 1]])).num_voters == 5
    with pytest.raises(tt.InputError, match="the cell C6"):
        tt.read_ballots(workbook(Votes=[*votes, ["North", 1, "#N/A"]]))


def test_durations_weigh_their_seconds():
    times = [datetime.timedelta(hours=26, minutes=30), datetime.time(0, 45), datetime.timedelta(seconds=-1.5)]
    rows = [["from", "to", "time"], *(["a", f"b{at}", time] for at, time in enumerate(times))]
    assert tt.read_graph(workbook(Roads=rows), weight="time").weights.tolist() == [95400, 2700, -1.5]
    file = ods_roads('office:time-value="PT26H30M00S"', 'office:time-value="PT00H45M00S"')
    assert tt.read_graph(file, weight="weight").weights.tolist() == [95400, 2700]


def test_durations_in_text_count_their_last_part():
    text = b"from,to,time\na,b,1:30\nb,c,0\nc,d,26:05\n"
    assert tt.read_graph(io.BytesIO(text), weight="time").weights.tolist() == [90, 0, 1565]
    for odd in (b"1:30:00", b"90"):
        with pytest.raises(tt.InputError, match=r"line 5: .* is not a duration like"):
            tt.read_graph(io.BytesIO(text + b"d,e," + odd), weight="time")


def test_the_shared_texts_of_an_xls_file_are_measured_across_records():
    rng = random.Random(0)
    texts = [f"{at}" + rng.choice("xж") * rng.choice([0, 7, 300, 9000]) for at in range(200)]
    rich = [["bold", ("er", xlwt.Font())]]
    stream = olefile.OleFileIO(xls([rich, *([text] for text in texts)])).openstream("Workbook").read()
    assert list(xls_size._shared_lengths(list(xls_size._records(stream, 0)))) == [6, *map(len, texts)]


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
        xls([["x" * 5000]] * 50),
        parquet(a=["x" * 5000] * 50),
        parquet(a=[1] * 500_000),
    ],
    ids=["packed", "repeated", "shared text", "xls", "dictionary", "runs"],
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
        parquet(source=["x"], target=[2]),
        xls(roads(1)),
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
    assert places.reading.used_and_left_out()[1] == ["shape"]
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
