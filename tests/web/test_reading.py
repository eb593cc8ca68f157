"""Assumptions, columns' roles and refusals on the web page, in a real browser."""

from pathlib import Path

from tests.web.visit import PHONE
from tests.workers.running import PATIENT

READINGS = Path(__file__).parents[1] / "readings/elections"

# Two voters prefer Ash. The third prefers Birch, and holds most shares.
SHARES = "Email,Shares,Ash,Birch\nann@example.org,10,1,2\nbo@example.org,20,1,2\ncy@example.org,700,2,1\n"
PLACES = "name,lat,lon,east,north\nmill,0,0,0,0\nbarn,0,1,300,400\n"


def test_each_assumption_has_a_button_for_the_other_reading(visit, expect):
    tab = visit(**PHONE)
    tab.upload("shares.csv", SHARES)
    expect(tab.headline).to_have_text("Winner: Ash")
    expect(tab.page.get_by_text("1 was taken as the best mark").locator("visible=true")).to_have_count(1)
    expect(tab.page.locator(".sheet th")).to_have_text(["Email", "Shares", "Ash", "Birch"])
    expect(tab.page.locator(".meaning")).to_have_text(["Ash > Birch", "Birch > Ash"])
    assert "example.org" not in tab.page.content()
    assert tab.fits()

    tab.press("“Shares” counts voters")
    expect(tab.headline).to_have_text("Winner: Birch")
    expect(tab.field("Role of Shares")).to_have_value("count")
    tab.page.reload()
    tab.page.get_by_role("button", name="Scores: the highest is best").press("Enter")
    expect(tab.headline).to_have_text("Winner: Ash")  # without the shares it would be Birch
    expect(tab.page.locator(".assumed")).to_have_count(0)
    assert sum(request.method == "POST" and "from_job" not in request.url for request in tab.requests) == 1


def test_an_answer_that_is_the_empty_text_outlasts_a_recount(visit, expect):
    tab = visit()
    tab.upload("nl.csv", (READINGS / "nl_blank.csv").read_text())
    tab.press("Count “Geen keuze”")
    tab.field("Exclude").filter(has_text="Geen keuze").select_option("Elm")
    tab.press("Recount")
    expect(tab.page.get_by_role("button", name="Remove Elm")).to_be_visible()
    expect(tab.field("Compare")).to_contain_text("Geen keuze")


def test_scores_of_judges_get_their_own_rule_for_gaps(visit, expect):
    tab = visit()
    tab.upload("judges.csv", (READINGS / "judges.csv").read_text())
    expect(tab.page.get_by_role("region", name="Example ballots").locator("th").first).to_have_text("Oak")
    expect(tab.field("Unranked candidates")).to_have_value("last")
    tab.press("Scores: the highest is best")
    expect(tab.field("Unranked candidates")).to_have_value("ignored")


def test_a_change_of_roles_keeps_the_other_assumptions_in_sight(visit, expect):
    tab = visit()
    tab.paste("Ash,Birch,Cedar\n1,2,3\n1,3,2\n3,2,1\n2,3,1\n1,2,3\n")
    expect(tab.headline).to_have_text("Winner: Ash")
    tab.give_roles(dict.fromkeys(["Ash", "Birch", "Cedar"], "left out"))
    expect(tab.page.locator(".columns .fault")).to_have_text("Give the role “Candidate” to a column.")
    tab.give_roles({"Ash": "count", "Birch": "candidate", "Cedar": "candidate"})
    expect(tab.headline).to_have_text("Winner: Cedar")
    expect(tab.page.locator(".assumed")).to_contain_text("was taken as the best mark")


def test_places_keep_their_order_when_one_is_left_out(visit, expect):
    tab = visit()
    tab.upload("points.csv", (READINGS / "points_123_cols.csv").read_text())
    tab.give_roles({"2 points": "left out"})
    expect(tab.page.locator(".meaning").first).to_have_text("Elm > Pine")
    expect(tab.page.locator(".roles :checked")).to_have_text(["Voter", "Place 2", "Left out", "Place 1"])


def test_a_clear_file_is_quiet_and_new_coordinates_get_a_new_metric(visit, expect):
    tab = visit("/#spanning-trees", **PHONE)
    tab.paste(PLACES)
    expect(tab.headline).to_have_text("Total distance: 111.195 km")
    expect(tab.headline).to_be_in_viewport(ratio=1)
    expect(tab.page.locator(".sheet")).to_be_hidden()
    tab.page.get_by_text("Columns and example rows").click()
    tab.give_roles({"lat": "left out", "lon": "left out", "east": "coordinate", "north": "coordinate"})
    expect(tab.headline).to_have_text("Total weight: 500")
    expect(tab.page.get_by_text("barn is at (300, 400)")).to_be_visible()


def test_roles_settle_a_refusal_and_do_not_outlive_their_layout(visit, expect):
    tab = visit("/#spanning-trees")
    tab.paste("owner,here,there,metres,pounds\nparish,mill,barn,5,70\nestate,barn,well,8,74\n")
    tab.give_roles({"here": "source", "there": "target", "metres": "weight"})
    expect(tab.headline).to_have_text("Total metres: 13")
    tab.page.get_by_text("Columns and example rows").click()
    tab.give_roles({"pounds": "weight"})
    expect(tab.headline).to_have_text("Total pounds: 144")
    tab.field("The table has").select_option("points")
    tab.press("Find it again")
    expect(tab.headline).to_have_text("Total weight: 5")


def test_a_refusal_takes_words_in_the_order_ticked(visit, expect):
    tab = visit()
    tab.paste("Q [Ash],Q [Birch],Q [Cedar]\nmeh,yay,ugh\nugh,yay,meh\nyay,meh,ugh\n")
    for word in ("yay", "meh", "ugh"):
        tab.page.get_by_role("checkbox", name=word).check()
    tab.press("Continue")
    expect(tab.headline).to_have_text("Winner: Birch")


def test_a_result_without_the_newer_fields_still_shows(visit, expect, http):
    job = http.post("/v1/spanning-trees", content="from,to,km\nmill,barn,3\n", headers=PATIENT).json()
    for field in ("assumptions", "plan", "columns", "roles", "example_columns", "examples"):
        del job["result"]["reading"][field]
    del job["result"]["weight_column"], job["result"]["weight_unit"]
    tab = visit()
    tab.page.route(f"**/v1/spanning-trees/{job['id']}", lambda route: route.fulfill(json=job))
    tab.page.goto(f"{tab.origin}/#spanning-trees/{job['id']}")
    expect(tab.headline).to_have_text("Total weight: 3")
    expect(tab.page.locator(".reading")).to_have_count(0)
