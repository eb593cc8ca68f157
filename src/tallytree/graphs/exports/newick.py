"""The dendrogram in Newick's format, one line for each component.

Vertices are the leaves, and a branch is as long as the difference between the heights of its ends. Sorting
the nodes by where their vertices end puts them in the order of the text, so no depth needs recursion.
"""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.graphs.arrow_text import all_spelled_out, joined, slices, write_lines
from tallytree.graphs.dendrogram import Dendrogram
from tallytree.graphs.edge_rows import EdgeRows


def write_newick(rows: EdgeRows, file: IO[bytes]) -> None:
    tree = Dendrogram.of(rows.forest)
    count, starts, parents = tree.num_vertices, tree.starts, tree.parents
    order = np.argsort(starts + tree.sizes, kind="stable")
    openings = np.bincount(starts[count:], minlength=count)
    for part in slices(len(order)):
        nodes = order[part]
        leaf, above = nodes < count, parents[nodes]
        names = all_spelled_out(rows.forest.graph.names_of(np.where(leaf, nodes, 0)))
        brackets = pc.binary_repeat("(", pa.array(np.where(leaf, openings[starts[nodes]], 0)))
        labels = joined(brackets, "'", pc.replace_substring(names, "'", "''"), "'")
        lengths = pa.array(tree.heights[above] - tree.heights[nodes])
        branches = joined(":", lengths, pc.if_else(starts[nodes] == starts[above], ",", ""))
        write_lines(joined(pc.if_else(leaf, labels, ")"), pc.if_else(above == nodes, ";\n", branches)), file)
