"""The tree's rows, its graphs, its clusters and its linkage, as tables."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from tallytree.graphs.arrow_text import slices
from tallytree.graphs.cut import Cut, cut
from tallytree.graphs.dendrogram import Dendrogram
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.query_options import ColumnOptions, CutOptions, RowOptions
from tallytree.graphs.totals import graph_table
from tallytree.io.tables.csv_output import write_table_csv


def write_csv(rows: EdgeRows, options: RowOptions, file: IO[bytes]) -> None:
    table = rows.with_coordinates(rows.table()) if options.with_coordinates else rows.table()
    write_table_csv((table[part] for part in slices(len(table))), file)


def write_parquet(rows: EdgeRows, options: RowOptions, file: IO[bytes]) -> None:
    """Parquet's readers refuse two columns of one name, so a repeated name gets its column's number."""
    table = rows.with_coordinates(rows.typed()) if options.with_coordinates else rows.typed()
    names: list[str] = []
    for name in table.column_names:
        while name in names:
            name += f"_{len(names) + 1}"
        names.append(name)
    pyarrow.parquet.write_table(pa.table(table.columns, names), file)


def write_graphs(rows: EdgeRows, file: IO[bytes]) -> None:
    write_table_csv(graph_table(rows.forest.graph), file)


def write_clusters(rows: EdgeRows, options: ColumnOptions, file: IO[bytes]) -> None:
    cuts = [cut(rows.forest, each) for each in options.each(CutOptions)]
    write_table_csv((cluster_columns(cuts, part) for part in slices(len(cuts[0].labels))), file)


def cluster_columns(cuts: list[Cut], part: slice = slice(0, None)) -> pa.Table:
    """One cut's table or, for several thresholds, a column such as `cluster_10` for each."""
    table = cuts[0].table(part.start, part.stop)
    if len(cuts) > 1:
        table = table.drop_columns("cluster")
        for each in cuts:
            name = f"cluster_{each.options.threshold}".removesuffix(".0")
            table = table.append_column(name, pa.array(each.labels[part]))
    return table


def write_linkage(rows: EdgeRows, file: IO[bytes]) -> None:
    left, right, height, size = Dendrogram.of(rows.forest).linkage().T
    columns = [left.astype(np.int64), right.astype(np.int64), height, size.astype(np.int64)]
    write_table_csv(pa.table(columns, ["left", "right", "height", "size"]), file)
