import io

import pyarrow as pa

from tallytree.io.tables.csv_output import write_table_csv


def test_chunks_without_rows_add_nothing():
    rows = pa.table({"name": ["Ash"], "place": [1]})
    for header, start in ((True, b'"name","place"\n'), (False, b"")):
        write_table_csv(pa.concat_tables([rows[:0], rows, rows[:0], rows]), file := io.BytesIO(), header)
        assert file.getvalue() == start + b'"Ash",1\n' * 2
