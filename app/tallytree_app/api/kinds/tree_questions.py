"""The questions about a finished spanning tree. `tallytree_workers.tasks.tree_answers` answers them."""

from functools import partial

from tallytree.graphs.questions import (
    POINTS_HAVE_NO_UNIQUENESS,
    REQUIRED_EDGES_MISLEAD,
    BottleneckReport,
    CutOptions,
    CutPage,
    CutReport,
    PathPage,
)
from tallytree.graphs.report import Uniqueness
from tallytree_app.api.kinds.question import Question

_ByWeight = partial(Question, needs="by_weight", lacking=REQUIRED_EDGES_MISLEAD, light=True)
_PICTURES = {"svg": "image/svg+xml", "png": "image/png"}

QUESTIONS = (
    _ByWeight(
        "clusters",
        "Cut the tree into single-linkage clusters",
        parameters=CutPage,
        response=CutReport,
        description="With neither `num_clusters` nor `threshold`, each component is one cluster.",
    ),
    _ByWeight("clusters.csv", "Download each vertex's cluster", "text/csv", CutOptions),
    _ByWeight(
        "bottleneck",
        "Find the route between two vertices whose weakest edge is the strongest",
        parameters=PathPage,
        response=BottleneckReport,
    ),
    Question(
        "uniqueness",
        "Say whether another tree has the same weight",
        response=Uniqueness,
        needs="edge_list",
        lacking=POINTS_HAVE_NO_UNIQUENESS,
    ),
    Question("tree.csv", "Download the input's rows for the tree as CSV", "text/csv"),
    Question("tree.parquet", "Download those rows as Parquet", "application/vnd.apache.parquet"),
    Question("tree.graphml", "Download the tree as GraphML", "application/graphml+xml"),
    Question("tree.json", "Download the tree as node-link JSON"),
    Question("tree.txt", "Download the edges' indices as PBBS's sequenceInt", "text/plain", light=True),
    _ByWeight("tree.nwk", "Download the dendrogram as Newick", "text/plain"),
    _ByWeight("linkage.csv", "Download SciPy's linkage matrix", "text/csv"),
    *(
        Question(f"tree.{suffix}", "Draw the tree, coloured by cluster", media_type, CutOptions, light=True)
        for suffix, media_type in _PICTURES.items()
    ),
    *(
        _ByWeight(f"dendrogram.{suffix}", "Draw the dendrogram, with the cut marked", media_type, CutOptions)
        for suffix, media_type in _PICTURES.items()
    ),
)
