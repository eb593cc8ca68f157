"""Pictures of outbreaks, measured as they are rendered."""

import io
import pickle
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform

import tallytree as tt
from tallytree.graphs.cut import FAINT
from tests.graphs.outbreaks import outbreak_table
from tests.paths import ROOT


class Picture:
    """The dots and labels of a saved figure, in inches."""

    def __init__(self, figure):
        renderer, self.axes = FigureCanvasAgg(figure).get_renderer(), figure.axes[0]
        dots = [
            (
                *self.axes.transData.transform(place) / figure.dpi,
                line.get_markersize() / 144,
                line.get_color(),
            )
            for line in self.axes.lines
            if line.get_gid() == "dots"
            for place in line.get_xydata()[::2]
        ]
        self.places, self.radii = np.array([dot[:2] for dot in dots]), np.array([dot[2] for dot in dots])
        self.colours = [dot[3] for dot in dots]
        labels = [text for text in self.axes.texts if text.get_gid() == "label"]
        self.boxes = np.array([text.get_window_extent(renderer).get_points() / figure.dpi for text in labels])
        self.labels = [text.get_text() for text in labels]
        self.is_weight = np.array([text.get_style() == "italic" for text in labels])
        self.words = " ".join(text.get_text() for text in [*figure.texts, *self.axes.texts])
        outside = np.maximum(self.boxes[:, None, 0] - self.places, self.places - self.boxes[:, None, 1])
        self.gaps = np.linalg.norm(outside.clip(0), axis=2) - self.radii  # labels × dots
        self.dot_of = dict(zip(self.labels, self.gaps.argmin(axis=1), strict=True))
        assert (self.boxes >= 0).all() and (self.boxes <= figure.get_size_inches()).all()

    def check_labels(self):
        overlaps = (self.boxes[:, None, 0] < self.boxes[:, 1]).all(axis=2)
        assert (overlaps & overlaps.T).sum() == len(self.boxes)
        assert self.gaps.min() > 0
        is_name = ~self.is_weight & ~np.char.startswith(self.labels, "Cluster ")
        own, other = np.sort(self.gaps[is_name], axis=1)[:, :2].T
        assert (own < 0.06).all() and (other > own + 0.015).all()
        assert len(set(self.gaps[is_name].argmin(axis=1))) == is_name.sum()


@pytest.fixture
def draw(monkeypatch, tmp_path):
    pictures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: pictures.append(Picture(figure)))
    return lambda tree, **options: tree.save(tmp_path / "tree.svg", **options) or pictures[-1]


def tree_of(table):
    return tt.spanning_tree(tt.read_graph(io.BytesIO(table)))


@pytest.mark.parametrize("seed", range(3))
def test_120_isolates_are_all_named_beside_their_own_dots(draw, seed):
    table = outbreak_table(120, seed, loci=100)
    tree, rows = tree_of(table), [line.split("\t") for line in table.decode().splitlines()[1:]]
    picture = draw(tree, threshold=7, with_weights=True)
    picture.check_labels()
    assert (squareform(pdist(picture.places)) < picture.radii + picture.radii[:, None]).sum() == len(
        picture.radii
    )

    profiles = {name: tuple(calls) for name, _, *calls in rows}
    counts, dots = Counter(profiles.values()), {}
    for label, dot in picture.dot_of.items():
        if found := re.fullmatch(r"(LM24-\d+)(?: \+(\d+))?", label):
            dots[profiles[found[1]]] = dot
            assert int(found[2] or 0) + 1 == counts[profiles[found[1]]]
            assert (picture.radii[dot] / picture.radii.min()) ** 2 == pytest.approx(int(found[2] or 0) + 1)
    assert len(dots) == len(counts) == len(picture.places) and all(name in picture.words for name in profiles)

    clusters = dict(zip(profiles, tree.clusters(threshold=7).tolist(), strict=True))
    of_dots = {dots[profiles[name]]: cluster for name, cluster in clusters.items()}
    for cluster, size in Counter(clusters.values()).items():
        assert size == 1 or of_dots[picture.dot_of[f"Cluster {cluster}"]] == cluster
    ends = [[dots[profiles[name]] for name in (edge.source, edge.target)] for edge in tree.report().edges]
    for a, b in ends:
        assert (picture.colours[a] == picture.colours[b]) == (of_dots[a] == of_dots[b]) or picture.colours[
            a
        ] == FAINT

    def parts(line, other):
        (x, y), (first, second) = (
            np.subtract(*picture.places[line]),
            picture.places[other] - picture.places[line[0]],
        )
        return (x * first[1] - y * first[0]) * (x * second[1] - y * second[0]) < 0

    assert not any(parts(a, b) and parts(b, a) for a, b in combinations(ends, 2) if len({*a, *b}) == 4)


def test_branches_follow_a_matrixs_distances_and_a_long_one_is_marked(draw):
    places = np.cumsum([0, 1, 2, 4, 8, 900])
    rows = [
        f"{name},{','.join(map(str, abs(places - at)))}\n" for name, at in zip("abcdef", places, strict=True)
    ]
    picture = draw(tree_of("".join([",a,b,c,d,e,f\n", *rows]).encode()))
    lengths = np.linalg.norm(
        np.diff(picture.places[[picture.dot_of[name] for name in "abcdef"]], axis=0), axis=1
    )
    assert np.diff(lengths[:4]) / (lengths[1] - lengths[0]) == pytest.approx([1, 2, 4])
    assert lengths[3] < lengths[4] < 2 * lengths[3] and "900" in picture.labels
    [breaks] = [line for line in picture.axes.lines if line.get_gid() == "breaks"]
    assert len(breaks.get_xydata()) == 2 * 3


def test_a_row_for_each_pair_is_drawn_as_its_matrix_is(draw):
    rows = "".join(f"s{a},s{b},{abs(a // 2 - b // 2)}\n" for a in range(10) for b in range(10))
    assert sorted(draw(tree_of(rows.encode())).labels) == [f"s{at} +1" for at in range(0, 10, 2)]


def test_a_mixed_dot_is_a_pie_in_the_legends_colours(draw):
    rows = [("ward 10", 1), ("ward 10", 1), ("ward 9", 1), ("", 1), ("ward 9", 2)]
    table = "#Name\t#Ward\ta\tb\tc\td\n" + "".join(
        f"n{n}\t{ward}\t{call}\t3\t4\t5\n" for n, (ward, call) in enumerate(rows)
    )
    picture = draw(tree_of(table.encode()), colour_by="ward")
    assert "ward 9 (2) ward 10 (2) not given (1)" in picture.words
    legend = [line.get_color() for line in picture.axes.lines if line.get_gid() == "swatch"]
    [pies] = picture.axes.collections
    radius = picture.radii.max()
    areas = [
        abs(np.sum(x * np.roll(y, 1) - y * np.roll(x, 1))) / 2
        for x, y in (path.vertices[:-1].T for path in pies.get_paths())
    ]
    assert np.divide(areas, np.pi * radius**2) == pytest.approx([0.25, 0.5, 0.25], rel=0.1)
    assert (
        list(map(to_hex, pies.get_facecolor())) == legend
        and picture.colours[picture.dot_of["n4"]] == legend[0]
    )


def test_a_column_beside_a_matrix_colours_the_dots_and_one_of_edges_the_lines(draw):
    picture = draw(tree_of(b",a,b,c,ward\na,0,1,3,east\nb,1,0,2,west\nc,3,2,0,east\n"), colour_by="ward")
    east, west = (line.get_color() for line in picture.axes.lines if line.get_gid() == "swatch")
    assert [picture.colours[picture.dot_of[name]] for name in "abc"] == [east, west, east]

    chain = "".join(f"v{n},v{n + 1},1,{'home' if n < 60 else 'work'}\n" for n in range(100))
    picture = draw(tree_of(f"from,to,weight,met\nv0,v9,5,school\n{chain}".encode()), colour_by="met")
    home, work = (line.get_color() for line in picture.axes.lines if line.get_gid() == "swatch")
    lines = {
        line.get_color(): len(line.get_xydata()) // 3 for line in picture.axes.lines if not line.get_gid()
    }
    assert lines == {home: 60, work: 40}


def test_a_branch_that_had_to_be_stretched_shows_its_distance(draw):
    picture = draw(tt.spanning_tree(tt.Points(np.eye(40, dtype=int)[:, 1:] + 2, "hamming")))
    assert "stretched" in picture.words and set(np.array(picture.labels)[picture.is_weight]) == {"1"}


def test_a_large_outbreak_and_a_map_keep_their_labels_apart(draw):
    picture = draw(
        tree_of(outbreak_table(1500, loci=80)), threshold=7, colour_by="Source", highlight="LM24-1234"
    )
    picture.check_labels()
    assert {"Cluster 0", "Cluster 1", "Cluster 2"} < set(
        picture.labels
    ) and "LM24-1234 is ringed" in picture.words
    towns = draw(
        tt.spanning_tree(tt.read_graph(ROOT / "examples/places.csv")), num_clusters=3, with_weights=True
    )
    towns.check_labels()
    assert towns.is_weight.sum() > 15


def test_points_take_any_other_column_and_can_still_be_pickled(draw):
    kinds = [f"kind {n % 15}" for n in range(30)]
    places = np.random.default_rng(0).random((30, 2))
    for columns in ({"x": places[:, 0], "y": places[:, 1]}, {"embedding": places.tolist()}):
        points = tt.read_graph(pa.table({"name": [f"p{n}" for n in range(30)], **columns, "kind": kinds}))
        assert "other values (6)" in draw(tt.spanning_tree(points), colour_by="kind").words
        assert np.array_equal(pickle.loads(pickle.dumps(points)).coordinates, points.coordinates)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("outbreak.tsv", {"colour_by": "ward"}, 'no column "ward".*#Source'),
        ("cables.csv", {"colour_by": "kind"}, 'no column "kind".*metres'),
        ("sightings.csv", {"colour_by": "x"}, "no column to colour by"),
        ("cables.csv", {"highlight": "mil"}, 'did you mean "mill"'),
    ],
)
def test_a_wrong_column_or_name_is_refused(draw, name, options, cause):
    with pytest.raises(tt.InputError, match=cause):
        draw(tt.spanning_tree(tt.read_graph(ROOT / "examples" / name)), **options)


@pytest.mark.parametrize(
    ("profiles", "num_dots"),
    [(np.full((1, 3), 2), 1), (np.full((500, 3), 2), 1), (np.tri(40, dtype=int) + 2, 40)],
    ids=["one", "all alike", "chain"],
)
def test_any_shape_of_outbreak_is_named(draw, profiles, num_dots):
    picture = draw(tt.spanning_tree(tt.Points(profiles, "hamming")), with_weights=True, highlight=0)
    assert len(picture.places) == (~picture.is_weight).sum() == num_dots
