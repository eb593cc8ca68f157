import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tallytree.errors import InputError
from tallytree.io import pieces
from tallytree.io.sniff.open_table import open_table
from tallytree.io.source import Source
from tallytree.io.tables.table_body import Body
from tallytree.options import FileOptions


def table_of(text, **options):
    given = FileOptions(**options)
    return open_table(Source(io.BytesIO(text.encode()), given), given, "#", words=True)


def rows_of(table):
    return [tuple(row) for batch in table.map(lambda batch: batch) for row in batch.first_rows(len(batch))]


CELLS = st.text('ab7é ,;"\n', min_size=1, max_size=4).filter(lambda cell: cell == cell.strip())


@settings(max_examples=150)
@given(
    rows=st.lists(st.lists(CELLS, max_size=3), min_size=1, max_size=12).filter(any),
    ending=st.sampled_from(["\n", "\r\n"]),
    piece=st.sampled_from([1, 20, 1000]),
)
def test_cells_and_lines_are_those_that_were_written(rows, ending, piece):
    text, expected = io.StringIO(), []
    for row in rows:
        expected += [(text.getvalue().count("\n") + 1, row)] if row else []
        csv.writer(text, lineterminator=ending).writerow(row)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "_FIRST_PIECE_BYTES", piece)
        patch.setattr(pieces, "_PIECE_BYTES", piece)
        assert rows_of(table_of(text.getvalue(), delimiter="comma")) == expected


def test_a_cell_may_have_several_lines_with_commas():
    text = 'a,b,"1 Mill Lane\nLeith, Edinburgh, UK"\n'
    assert rows_of(table_of(text)) == [(1, ["a", "b", "1 Mill Lane\nLeith, Edinburgh, UK"])]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a;b;2,5\nb;c;0,5\n", ["b", "c", "0,5"]),
        ("a b 2,5\nb c 0,5\n", ["b", "c", "0,5"]),
        ("Roads, by length\n\na;b\nb;c;d\n", ["b", "c", "d"]),
        ("sep=|\na,b|c\n", ["a,b", "c"]),
        ("  1   2 \t 3 \n 4\t5 6\n", ["4", "5", "6"]),
        ("New York\tSan Jose\t3\n", ["New York", "San Jose", "3"]),
        ('"New York"  Rome 3 \n', ["New York", "Rome", "3"]),
        ('a, "b, c" , d\n', ["a", "b, c", "d"]),
        ("O'Hare,'s-Hertogenbosch\n", ["O'Hare", "'s-Hertogenbosch"]),
        ('a,5" disk\nb,c\n', ["b", "c"]),
        ('# it says "so\nC#,b # c\n', ["C#", "b # c"]),
        ("a,b\n#N/A,c\n", ["#N/A", "c"]),
    ],
)
def test_the_delimiter_is_found(text, last):
    assert rows_of(table_of(text))[-1][1] == last


@pytest.mark.parametrize("text", ['a,b\n"c,d\ne,f\n', 'a,b\n"c,d\n"e,f\n', 'a,b\nc,"d'])
def test_an_open_quote_does_not_swallow_rows(text):
    with pytest.raises(InputError, match="line 2: a quote"):
        rows_of(table_of(text))


def test_rows_are_read_again_by_position():
    table = table_of("n,note\n" + "".join(f"{n},row {n}\n\n# gap\n" for n in range(20_000)))
    body = Body(table, table.top[0], 1)
    assert body.rows([0, 19_999]).to_pydict() == {"n": ["0", "19999"], "note": ["row 0", "row 19999"]}
    assert body.line(19_999) == 2 + 3 * 19_999
