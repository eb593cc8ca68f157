"""Queries about a finished spanning tree."""

import csv
import io

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tallytree as tt
from tests.graphs.outbreaks import outbreak_table
from tests.paths import ROOT
from tests.workers.running import PATIENT, problem

EXAMPLES = ROOT / "examples"
CABLES = (EXAMPLES / "cables.csv").read_bytes()


def links_of(http, content, **options):
    return http.post("/v1/spanning-trees", content=content, params=options, headers=PATIENT).json()["links"]


def rows_of(answer):
    return list(csv.reader(io.StringIO(answer.content.decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("name", "options"), [("cables.csv", {}), ("places.csv", {"layout": "points", "metric": "haversine"})]
)
def test_downloads_are_the_librarys(http, tmp_path, name, options):
    links = links_of(http, (EXAMPLES / name).read_bytes(), **options)
    tree = tt.spanning_tree(tt.read_graph(EXAMPLES / name, **options))
    for suffix in ("csv", "parquet", "graphml", "json", "txt", "nwk", "svg", "png"):
        cut = {"num_clusters": 2} if suffix in ("svg", "png") else {}
        tree.save(saved := tmp_path / f"tree.{suffix}", **cut)
        assert http.get(links[saved.name], params=cut).content == saved.read_bytes(), suffix
    assert ("uniqueness" in links) == (not options)


def test_cuts_and_paths_need_no_upload(service):
    http, links = service.http, links_of(service.http, CABLES)
    (upload,) = service.data_dir.glob(f"**/{links['self'].rpartition('/')[2]}/upload")
    upload.unlink()
    cut = http.get(links["clusters"], params={"threshold": 150, "offset": 3, "limit": 1}).json()
    assert (cut["sizes"], cut["min_weight"], cut["next_weight"], cut["max_weight"]) == ([3, 2], 95, 180, 180)
    assert cut["labels"] == [{"vertex": "gate", "cluster": 1}]
    labels = rows_of(http.get(links["clusters.csv"], params={"num_clusters": 2}))
    assert {name for name, cluster in labels if cluster == "1"} == {"gate", "orchard"}
    columns = rows_of(http.get(links["clusters.csv"], params={"threshold": [150, 180]}))
    assert (columns[0], columns[-1]) == (["vertex", "cluster_150", "cluster_180"], ["orchard", "1", "0"])
    assert rows_of(http.get(links["linkage.csv"]))[-1][2:] == ["180", "5"]
    path = http.get(links["bottleneck"], params={"source": "gate", "target": "barn"}).json()
    assert [edge["target"] for edge in path["edges"]] == ["orchard", "well", "barn"]
    assert path["weakest"] == {"index": 5, "source": "orchard", "target": "well", "weight": 180}
    for name in ("tree.svg", "dendrogram.svg"):
        assert "2 clusters at threshold 150" in http.get(links[name], params={"threshold": 150}).text


@pytest.mark.parametrize("reading", [{"metric": "euclidean"}, {}], ids=["points", "matrix"])
def test_a_cut_by_density_gives_the_estimators_clusters(http, reading):
    points = np.loadtxt(EXAMPLES / "sightings.csv", delimiter=",", skiprows=1, usecols=(1, 2))[:150]
    np.save(file := io.BytesIO(), points if reading else cdist(points, points))
    found = []
    for options in ({}, {"min_samples": 2}):
        links = links_of(http, file.getvalue(), **reading, **options)
        expected = tt.HDBSCAN(10, **options).fit_predict(points).tolist()
        summary = http.get(links["clusters"], params={"min_cluster_size": 10}).json()
        assert [label["cluster"] for label in summary["labels"]] == expected and not summary["warnings"]
        rows = rows_of(http.get(links["clusters.csv"], params={"min_cluster_size": 10}))
        assert [int(row[1]) for row in rows[1:]] == expected
        found.append(expected)
    assert found[0] != found[1]


def test_the_latest_cut_by_density_is_not_searched_again(service):
    http = service.http
    links = links_of(http, (EXAMPLES / "sightings.csv").read_bytes())
    for size in (100, 10):
        summary = http.get(links["clusters"], params={"min_cluster_size": size}).json()
    (upload,) = service.data_dir.glob(f"**/{links['self'].rpartition('/')[2]}/upload")
    upload.unlink()
    rows = rows_of(http.get(links["clusters.csv"], params={"min_cluster_size": 10}))
    assert [int(row[1]) for row in rows[1:]] == [label["cluster"] for label in summary["labels"]]
    assert summary["sizes"] == [185, 112, 86] and len(list(upload.parent.glob("density-*"))) == 1


def test_only_the_owner_can_colour_by_a_column(http):
    links = links_of(http, outbreak_table(12, loci=80))
    assert "patient (" in http.get(links["tree.svg"], params={"colour_by": "Source"}).text
    assert problem(http.get(links["tree.svg"], params={"colour_by": "lmo0001"}), 422)["choices"] == [
        "#Source"
    ]
    shared = http.post(links["self"] + "/share").json()["url"] + "/tree.svg"
    assert "takes no option" in problem(http.get(shared, params={"colour_by": "Source"}), 422)["detail"]
    picture = http.get(shared, params={"highlight": "LM24-0003"}).text
    assert "LM24-0003 is ringed" in picture and "patient" not in picture


def test_a_large_graphs_uniqueness_is_found_on_request(http):
    ring = "source,target,weight\n" + "".join(f"{n},{(n + 1) % 20_000},{n % 7}\n" for n in range(20_000))
    swap = http.get(links_of(http, ring)["uniqueness"]).json()["swap"]
    assert swap["add"]["weight"] == swap["remove"]["weight"] == 6


def test_required_edges_are_costed_apart_and_have_no_clusters(http):
    links = links_of(http, "from,to,km,built\na,b,9,yes\nb,c,2,no\na,c,1,no\n", required="built")
    assert http.get(links["self"]).json()["result"]["completion"]["new_weight"] == 1
    assert rows_of(http.get(links["tree.csv"]))[1:] == [["a", "b", "9", "yes"], ["a", "c", "1", "no"]]
    assert "clusters" not in links and "Required edges" in http.get(links["tree.svg"]).text
    assert "without required" in http.get(links["self"] + "/clusters").json()["detail"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("clusters?num_clusters=6", "only 5 vertices"),
        ("tree.png?threshold=nan", "finite"),
        ("bottleneck?source=mill&target=moon", 'no vertex "moon"'),
        ("bottleneck?source=mill", "target"),
    ],
)
def test_a_bad_query_is_refused(http, query, cause):
    assert cause in str(problem(http.get(f"{links_of(http, CABLES)['self']}/{query}"), 422)).replace("\\", "")


def test_many_graphs_are_one_job(service):
    http, links = (
        service.http,
        links_of(service.http, (EXAMPLES / "farms.csv").read_bytes(), graph_column="farm"),
    )
    assert [row[0] for row in rows_of(http.get(links["tree.csv"]))[:2]] == ["farm", "north"]
    next(service.data_dir.glob(f"**/{links['self'].rpartition('/')[2]}/upload")).unlink()
    assert rows_of(http.get(links["graphs.csv"])) == [
        ["graph", "vertices", "components", "total_weight"],
        ["north", "3", "1", "270"],
        ["south", "4", "2", "175"],
        ["river", "3", "1", "105"],
    ]
    result = http.get(links["self"]).json()["result"]
    assert (
        http.get(links["graphs"], params={"offset": 1, "limit": 1}).json()["graphs"] == result["graphs"][1:2]
    )
    assert http.get(links["edges"]).json()["edges"][-1]["graph"] == "river"
    assert rows_of(http.get(links["clusters.csv"]))[1][:2] == ["north", "mill"]
    path = http.get(links["bottleneck"], params={"source": "mill", "target": "barn", "graph": "south"}).json()
    assert (result["num_graphs"], path["weakest"]["weight"]) == (3, 80)
    assert "linkage.csv" not in links and "graph_column" in http.get(links["self"] + "/linkage.csv").text
    assert "graphs.csv" not in links_of(http, CABLES)
