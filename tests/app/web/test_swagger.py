"""Swagger UI in a browser, and a client that is generated from the OpenAPI document."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tallytree_app.api.kinds import ELECTIONS, TREES
from tests.app.web.swagger_route import Route
from tests.paths import ROOT
from tests.workers.running import PATIENT

MANUAL = ROOT / "docs" / "http.md"
BALLOTS = {"name": "trees.txt", "mimeType": "text/plain", "buffer": b"2: Oak > Elm\n1: Elm > Oak\n"}
FORM, BYTES, JSON = "multipart/form-data", "application/octet-stream", "application/json"


def test_a_winner_is_two_clicks_from_the_first_screen(visit, expect):
    tab = visit("/docs", viewport={"width": 1280, "height": 720})
    route = Route(tab, "post", ELECTIONS.path)
    expect(route.button).to_be_in_viewport(ratio=1)
    assert tab.page.evaluate("scrollY") == 0
    route.button.click()
    assert json.loads(route.shown.inner_text())["result"]["winners"] == ["Cedar"]
    expect(route.shown.get_by_text('"Cedar"').first).to_be_in_viewport()


def test_execute_sends_the_body_that_is_shown_and_none_with_from_job(visit, expect, http):
    route = Route(visit("/docs"), "post", ELECTIONS.path)
    for media_type in (FORM, BYTES):
        route.choose(media_type, BALLOTS)
        assert route.execute().json()["result"]["winners"] == ["Oak"]
        route.choose(JSON)
        expect(route.body).to_have_value(json.dumps(ELECTIONS.json_example, indent=2))
        assert route.execute().request.post_data_json == ELECTIONS.json_example

    route.body.fill(typed := '{"ballots": [["Yew", "Fir"]]}')
    route.fill("filename", "typed.json")
    assert route.execute().json()["result"]["winners"] == ["Yew"]
    expect(route.body).to_have_value(typed)
    route.choose("text/plain")
    expect(route.body).to_have_value(ELECTIONS.text_example)

    first = http.post(ELECTIONS.path, content=BALLOTS["buffer"], headers=PATIENT).json()
    route.fill("from_job", first["id"])
    for media_type in (JSON, FORM):
        route.choose(media_type)
        again = route.execute().json()
        assert (again["upload"], again["result"]["winners"]) == (first["id"], ["Oak"])


def test_downloads_keep_their_names_and_bytes(visit, expect, http):
    tab = visit("/docs")
    for kind, name in [(ELECTIONS, "report.html"), (TREES, "tree.svg"), (TREES, "tree.png")]:
        job = http.post(kind.path, json=kind.json_example, headers=PATIENT).json()
        route = Route(tab, "get", f"{kind.path}/{{id}}/{name}")
        route.fill("id", job["id"])
        address = route.execute().url
        with tab.page.expect_download() as saving:
            route.answer.get_by_text("Download file").click()
        assert saving.value.suggested_filename == name
        assert Path(saving.value.path()).read_bytes() == http.get(address).content
    expect(route.answer.locator("img")).not_to_have_js_property("naturalWidth", 0)


GENERATED_CLIENTS_USER = """
import sys
from io import BytesIO
from pathlib import Path

from generated import Client
from generated.api.elections import get_election_ranking_csv, start_election
from generated.api.spanning_trees import get_spanning_tree_tree_png, start_spanning_tree
from generated.models import StartElectionJsonBody
from generated.types import File

client = Client(sys.argv[1], raise_on_unexpected_status=True)
ballots = StartElectionJsonBody.from_dict({"ballots": [["Oak", "Elm"]]})
election = start_election.sync(client=client, body=ballots, prefer="wait=60")
assert election.result.winners == ["Oak"]
Path("ranking.csv").write_text(get_election_ranking_csv.sync(election.id, client=client), "utf-8")

edges = File(BytesIO(b"source,target,weight\\nmill,barn,2\\nbarn,well,3\\n"))
tree = start_spanning_tree.sync(client=client, body=edges, prefer="wait=60")
assert tree.result.total_weight == 5
Path("tree.png").write_bytes(get_spanning_tree_tree_png.sync(tree.id, client=client).payload.read())
"""


def test_a_generated_client_builds_without_warnings_and_fetches_files(http, tmp_path):
    def python(*words):
        command = [sys.executable, *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    # Not in the extra `dev`, where its bound on typer would hold every test to an old one.
    generator = ["openapi-python-client==0.29.*", "attrs", "ruamel.yaml"]
    installed = python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", ".", *generator)
    if installed.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(installed.stderr)
    (tmp_path / "openapi.json").write_bytes(http.get("/openapi.json").content)
    config = json.loads(re.search(r"echo '(.*)' > config.json", MANUAL.read_text())[1])
    (tmp_path / "config.json").write_text(json.dumps(config | {"post_hooks": []}))  # they only tidy the code
    flags = "--path openapi.json --config config.json --meta none --output-path generated --fail-on-warning"
    built = python("-m", "openapi_python_client", "generate", *flags.split())
    assert (built.returncode, built.stderr) == (0, "")

    used = python("-c", GENERATED_CLIENTS_USER, http.base_url)
    assert used.returncode == 0, used.stderr
    assert '1,"Oak"' in (tmp_path / "ranking.csv").read_text("utf-8")
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG\r\n\x1a\n")
