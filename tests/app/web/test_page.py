"""What holds for the whole page: its examples, users' names, keys and its policy."""

import csv
import io
import json
from itertools import pairwise
from typing import Literal

import pytest
from pydantic import Field

from tallytree.elections.ballot_options import BallotOptions
from tallytree.options import value_labels
from tallytree_app.api.parameters import option_parameters
from tests.workers.running import serving

NAMES = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(2) style="a">',
    "</style>=1+1 $x$ & 'q'",
    "אלון",
    "أرز",
]


@pytest.mark.parametrize("route", ["elections", "spanning-trees"])
def test_every_example_has_a_result_without_warnings(visit, expect, route):
    tab = visit(f"/#{route}", color_scheme="dark")
    expect(tab.page.locator(".example")).to_have_count(3)
    for example in tab.page.locator(".example").all():
        example.click()
        expect(tab.headline).to_be_visible()
        expect(tab.page.locator(".heading")).to_contain_text("No warnings")
        tab.page.go_back()


def test_candidates_names_stay_text(visit, expect):
    tab = visit()
    tab.upload("<b>.json", json.dumps({"ballots": [NAMES]}))
    expect(tab.headline).to_have_text(f"Winner: {NAMES[0]}")
    expect(tab.page.locator(".heading h1")).to_have_text("<b>.json")
    expect(tab.field("Compare").locator("option")).to_have_text(NAMES)
    for row, (a, b) in enumerate(pairwise(NAMES)):
        tab.page.locator("table.pairwise tbody tr").nth(row).locator("td").nth(row + 1).click()
        expect(tab.page.locator(".answer .path strong")).to_have_text([a, b])
    # Two right-to-left names side by side would swap places, and turn the path around.
    boxes = [each.bounding_box() for each in tab.page.locator(".answer p bdi").all()]
    assert len(boxes) >= 4 and boxes[2]["x"] < boxes[3]["x"]
    expect(tab.page.locator("main script, main img, main b")).to_have_count(0)

    tab.field("Exclude").select_option(NAMES[0])
    tab.press("Recount")
    expect(tab.headline).to_have_text(f"Winner: {NAMES[1]}")
    expect(tab.page.locator(".chips bdi")).to_have_text(NAMES[:1])


def test_columns_and_vertices_names_stay_text(visit, expect):
    table = io.StringIO()
    rows = [[a, b, 1, weight] for weight, (a, b) in enumerate(pairwise(NAMES))]
    csv.writer(table).writerows([["from", "to", "<i>", "<b>"], *rows])
    tab = visit("/#spanning-trees")
    tab.upload("names.csv", table.getvalue())
    tab.choose('"<b>" is the weight')
    expect(tab.headline).to_have_text("Total <b>: 6")
    tab.page.get_by_text("Columns and example rows").click()
    expect(tab.page.locator(".sheet th")).to_have_text(["from", "to", "<i>", "<b>"])
    expect(tab.page.locator(".meaning").first).to_have_text(f"{NAMES[0]} to {NAMES[1]} weighs 0")
    tab.field("From").fill(NAMES[0])
    tab.field("To").fill(NAMES[-1])
    tab.press("Find the route")
    expect(tab.page.locator(".path strong")).to_have_text(NAMES)
    expect(tab.page.locator(".scroll tbody td:first-child")).to_have_text(NAMES[:-1])
    expect(tab.page.locator("main :is(script, b, i, img:not(.frame img))")).to_have_count(0)


def test_options_values_and_downloads_are_learnt_from_the_openapi_document(visit, expect, http):
    class Newer(BallotOptions):
        layout: Literal["by_seat", "by_table"] | None = Field(
            None, json_schema_extra=value_labels(by_seat="Seats")
        )
        lines: list[int] = Field([], title="Lines to pass over", description="From 1.")
        only_signed: bool = False
        trimmed: bool = True
        twice: Literal["all", "latest"] = "all"
        top_line: int | None = Field(None, ge=1)

    document = http.get("/openapi.json").json()
    document["paths"]["/v1/elections"]["post"]["parameters"] = option_parameters(Newer)
    document["paths"]["/v1/elections/{id}/ranking.csv"]["get"]["x-download"]["title"] = "Places"
    tab = visit()
    expect(tab.page.get_by_label("Or paste")).to_be_visible()
    tab.page.route("**/openapi.json", lambda route: route.fulfill(json=document))
    tab.page.reload()
    tab.paste("Ash > Birch")
    assert "Birch" in tab.download("Places: CSV")[1]

    tab.page.locator("summary", has_text="Reading the file").click()
    expect(tab.field("Layout").locator("option")).to_have_text(["Detect", "Seats", "By table"])
    expect(tab.field("Twice")).to_have_value("all")
    for line in "31":
        tab.field("Lines to pass over").fill(line)
        tab.press("Add to Lines to pass over")
    tab.field("Only signed").check()
    tab.field("Trimmed").select_option("No")
    tab.field("Top line").fill("2")
    with tab.page.expect_request(lambda request: request.method == "POST") as sent:
        tab.press("Recount")
    query = sent.value.post_data_json
    wanted = {"lines": ["3", "1"], "only_signed": True, "trimmed": "false", "top_line": "2"}
    assert {name: query[name] for name in query.keys() & Newer.model_fields} == wanted
    expect(tab.page.locator(".refusal")).to_be_visible()  # the real service has no such options
    tab.refusals = {422}


def test_a_page_that_cannot_load_the_openapi_document_says_so_and_tries_again(visit, expect):
    tab = visit()
    expect(tab.page.get_by_label("Or paste")).to_be_visible()
    tab.page.route("**/openapi.json", lambda route: route.fulfill(status=502), times=1)
    tab.page.reload()
    expect(tab.page.locator(".refusal")).to_contain_text("502")
    tab.press("Dismiss")
    expect(tab.page.get_by_label("Or paste")).to_be_visible()
    tab.refusals = {502}


def test_the_policy_stops_a_script_that_got_into_the_page(visit):
    tab = visit()
    tab.page.evaluate("""() => document.body.append(
        Object.assign(document.createElement("script"), {text: "window.ran = true"}))""")
    assert tab.page.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.errors.pop()


def test_a_key_is_asked_for_and_goes_with_every_call(visit, expect, tmp_path):
    key, other_key = "oak-0123456789abcdef", "elm-0123456789abcdef"

    def give(tab, key):
        tab.page.get_by_label("API key").fill(key)
        tab.page.keyboard.press("Enter")

    with serving(tmp_path, api_keys=f"{key},{other_key}") as keyed:
        tab = visit(at=keyed)
        tab.paste("Ash > Birch")
        give(tab, "ash-0123456789abcdef")
        expect(tab.page.get_by_text("That key is not known.")).to_be_visible()
        give(tab, f"“{key}”")
        tab.page.locator("td[data-a=Ash]").click()
        expect(tab.page.locator(".answer")).to_contain_text("Ash beats Birch")
        assert "Winner: Ash" in tab.download("Report: HTML")[1]
        link = tab.page.url

        tab.page.get_by_role("link", name="Graphs").click()
        tab.paste("from,to,weight\nmill,barn,3\n")
        expect(tab.headline).to_have_text("Total weight: 3")
        tab.page.reload()
        expect(tab.page.locator(".frame img:visible")).to_have_count(2)
        assert ["mill", "barn", "3"] in csv.reader(io.StringIO(tab.download("The tree’s rows: CSV")[1]))
        assert not any(key in address for address in [tab.page.url, *(each.url for each in tab.requests)])
        tab.refusals = {401}

        other = visit(link, at=keyed)
        give(other, other_key)
        expect(other.page.locator(".refusal")).to_contain_text("This result is not here")
        expect(other.page.locator(".refusal")).to_contain_text("another key")
        other.press("Use another key")
        give(other, key)
        expect(other.headline).to_have_text("Winner: Ash")
        other.refusals = {401, 404}

        other.press("Key")
        give(other, other_key)
        expect(other.page.locator(".refusal")).to_be_visible()
        other.page.evaluate("sessionStorage.clear()")
        other.page.reload()
        other.page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
        other.press("Enter a key")
        give(other, key)
        expect(other.headline).to_have_text("Winner: Ash")
        other.page.evaluate("key => sessionStorage.setItem('tallytree-key', key)", other_key)
        other.page.evaluate("dispatchEvent(new Event('focus'))")
        expect(other.page.locator(".notice:visible")).to_contain_text("belongs to another key")
