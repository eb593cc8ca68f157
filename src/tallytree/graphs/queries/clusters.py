"""The query `clusters`: a cut's sizes, a page of its labels, and the thresholds around it."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from tallytree.graphs.finished import BY_WEIGHT, FinishedTree
from tallytree.graphs.query_options import CutOptions, Page
from tallytree.graphs.report import EDGES_IN_REPORT, InGraph
from tallytree.queries import Query
from tallytree.words import in_brief, in_full

if TYPE_CHECKING:
    from tallytree.graphs.cut import Cut

# A cut of this many vertices that leaves nearly all in one cluster, and only specks beside it, found nothing.
_FEWEST_TO_JUDGE, _GIANT_SHARE, _SPECK_SHARE = 100, 0.9, 0.01
_NAMED_MEMBERS = 12


class CutPage(Page, CutOptions):
    """A cut, and which of its vertices to list."""


class Label(BaseModel, defer_build=True):
    graph: InGraph = None
    vertex: str
    cluster: int = Field(description="-1 is noise.")
    strength: float | None = Field(
        None,
        exclude_if=lambda own: own is None,
        description="Under min_cluster_size, how firmly it belongs, to 1.",
    )


class Cluster(BaseModel, defer_build=True):
    size: int
    colour: str = Field(description="As in the pictures.")
    members: list[str] = Field(description="Its first few vertices. Under graph_column, as `graph: name`.")


class CutReport(BaseModel, defer_build=True):
    num_clusters: int
    num_vertices: int
    num_singletons: int = Field(description="How many clusters have one vertex.")
    num_noise: int = Field(0, description="Under min_cluster_size, how many vertices are in no cluster.")
    sizes: list[int] = Field(description=f"Of the first {EDGES_IN_REPORT:,} clusters. The largest is 0.")
    threshold: int | float | None = Field(description="As asked, or else the weakest edge that was kept.")
    next_weight: int | float | None = Field(description="The weight at which two more clusters would merge.")
    short_threshold: int | float | None = Field(
        None, description="As asked, or else a short number that gives these clusters. Null where none does."
    )
    short_next_weight: int | float | None = Field(
        None, description="A short threshold that cuts as next_weight does."
    )
    min_weight: int | float | None = Field(description="Of the whole tree's edges.")
    max_weight: int | float | None
    offset: int
    labels: list[Label] = Field(description="A page of the vertices, in the graph's order.")
    warnings: list[str]
    largest: list[Cluster] = Field(
        [], description="The first clusters, as many as have a colour of their own."
    )
    steps: list[int | float] = Field(
        [],
        description="Up to 100 thresholds, rising. They lie closest where the clusters are few.",
    )

    def at_threshold(self, unit: str) -> str:
        """What follows the number of clusters in a caption."""
        return "" if self.short_threshold is None else f" at threshold {in_full(self.short_threshold)}{unit}"


def _answer(tree: FinishedTree, asked: CutPage) -> CutReport:
    from tallytree.graphs.cut import cut

    return cut_report(cut(tree.load_forest(), asked), asked.offset, asked.limit)


QUERY = Query(
    "clusters",
    "Cut the tree into clusters, by weight or by density",
    CutPage,
    CutReport,
    _answer,
    description="Without `num_clusters`, `threshold` or `min_cluster_size`, each component is one cluster.",
    needs=BY_WEIGHT,
    light=True,
)


def cut_report(cut: "Cut", offset: int = 0, limit: int = EDGES_IN_REPORT) -> CutReport:
    from tallytree.graphs.cut import why_all_noise

    graph = cut.forest.graph
    last, following = cut.weights_around()
    ends = cut.weight(0), cut.weight(graph.num_edges - 1)
    least, greatest = reversed(ends) if cut.forest.maximum else ends
    short = None if last is None or cut.splits_a_tie else cut.forest.short_threshold(last)
    warnings = []
    if cut.splits_a_tie:
        warnings.append(
            f"the cut falls among edges of the same weight, {in_brief(last or 0)}{cut.forest.measure.unit}, "
            "and their order in the input "
            "decided it; no threshold gives these clusters"
        )
    if cut.by_density and not len(cut.sizes):
        warnings.append(why_all_noise(cut.options, graph.num_vertices))
    if cut.by_density and cut.forest.lacks_density:
        warnings.append(
            "these clusters were chosen in the plain tree, since only the minimum tree of points or of a "
            "matrix of distances can measure density among neighbours"
        )
    shares = cut.sizes[:2] / max(graph.num_vertices, 1)
    may_be_specks = cut.options.asked and not cut.by_density and graph.num_vertices >= _FEWEST_TO_JUDGE
    if may_be_specks and len(shares) > 1 and shares[0] >= _GIANT_SHARE and shares[1] <= _SPECK_SHARE:
        warnings.append(
            "this cut leaves one giant cluster and specks, as it does on noisy data; "
            "clusters by density, with a minimum cluster size, may serve better"
        )
    largest = [
        Cluster(size=int(cut.sizes[label]), colour=colour, members=cut.first_members(label, _NAMED_MEMBERS))
        for label, colour in enumerate(cut.colours(cut.largest).tolist())
    ]
    return CutReport(
        num_noise=graph.num_vertices - int(cut.sizes.sum()),
        num_clusters=len(cut.sizes),
        num_vertices=graph.num_vertices,
        num_singletons=int((cut.sizes == 1).sum()),
        sizes=cut.sizes[:EDGES_IN_REPORT].tolist(),
        threshold=last if cut.options.threshold is None else cut.options.threshold,
        next_weight=following,
        short_threshold=short if cut.options.threshold is None else cut.options.threshold,
        short_next_weight=None if following is None else cut.forest.short_threshold(following),
        min_weight=least,
        max_weight=greatest,
        offset=offset,
        labels=[Label(**row) for row in cut.table(offset, offset + limit).to_pylist()],
        warnings=warnings,
        largest=largest,
        steps=cut.steps(),
    )
