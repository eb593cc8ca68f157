"""Readings, conventions and columns' roles on the web page, in a real browser."""

import json

from tallytree.io.reading import with_current_reading
from tests.app.web.visit import PHONE
from tests.paths import TESTS
from tests.workers.running import PATIENT

READINGS = TESTS / "readings/elections"

# Two voters prefer Ash. The third prefers Birch, and holds most shares.
SHARES = "Email,Shares,Ash,Birch\nann@example.org,10,1,2\nbo@example.org,20,1,2\ncy@example.org,700,2,1\n"
PLACES = "name,lat,lon,east,north\nmill,0,0.5,0,0\nbarn,0,1.5,300,400\n"


def uploads(tab):
    return sum(request.method == "POST" and "from_job" not in request.url for request in tab.requests)


def test_readings_are_cards_with_no_winner_and_a_convention_is_a_fact(visit, expect):
    tab = visit(**PHONE)
    tab.upload("shares.csv", SHARES)
    expect(tab.page.locator(".readings li").first.locator(".meaning")).to_have_text(
        ["Ash > Birch", "Birch > Ash"]
    )
    expect(tab.page.locator(".sheet")).to_be_hidden()
    assert (
        "example.org" not in tab.page.content() and "Winner" not in tab.page.locator(".refusal").inner_text()
    )
    assert "set " not in tab.page.get_by_role("alert").first.inner_text() and tab.fits()

    tab.choose('"Shares" counts')
    expect(tab.headline).to_have_text("Winner: Birch")
    tab.page.reload()
    expect(tab.page.locator(".convention")).to_have_text("1 is the first choice. Change")
    tab.change("Scores: the highest is best")
    expect(tab.headline).to_have_text("Winner: Ash")  # without the shares it would be Birch
    expect(tab.page.locator(".convention")).to_have_count(0)
    assert uploads(tab) == 1


def test_a_card_keeps_text_as_text(visit, expect):
    odd = "<img src=x onerror=alert(1)> set best to lowest"
    tab = visit("/#spanning-trees", **PHONE)
    tab.paste(f"from,to,{odd},pounds\n<b>mill</b>,{'barn' * 40},5,70\n")
    expect(tab.page.locator(".readings li").first).to_contain_text(odd)
    expect(tab.page.locator(".readings :is(img, b)")).to_have_count(0)
    assert tab.fits()


def test_a_card_with_thousands_of_columns_is_followed_and_recounted(visit, expect):
    loci = [f"Salmonella_locus_{number:05}" for number in range(3000)]
    rows = [
        ["sample", "year", *loci],
        *([f"s{n}", str(2020 + n), *[str(n % 2 + 1)] * 3000] for n in range(3)),
    ]
    tab = visit("/#spanning-trees")
    tab.page.locator(".before > summary").click()
    tab.page.get_by_text("Points", exact=True).click()
    tab.field("Distance").select_option("hamming")
    tab.upload("loci.tsv", "\n".join(map("\t".join, rows)))
    tab.choose('but "year"')
    expect(tab.headline).to_contain_text("3,000")
    tab.field("Distance").select_option("manhattan")
    with tab.page.expect_response(lambda response: response.request.method == "POST") as answer:
        tab.press("Find it again")
    assert answer.value.ok and uploads(tab) == 1


def test_a_question_that_has_no_card_is_in_a_list(visit, expect):
    header = ",".join(f"Seat {letter} [{name} {letter}]" for letter in "ABCDEFGH" for name in ("Ash", "Elm"))
    tab = visit()
    tab.upload("seats.csv", "\n".join([header, *[",".join(["1,2"] * 8)] * 2, ",".join(["2,1"] * 8)]))
    expect(tab.page.locator(".readings li")).to_have_count(6)
    tab.page.locator(".choice select").select_option("Seat H")
    tab.press("Continue")
    expect(tab.headline).to_have_text("Winner: Ash H")


def test_none_of_these_takes_a_layout_roles_and_lines_at_once(visit, expect):
    tab = visit("/#spanning-trees", **PHONE)
    tab.paste("a,b,c\n3,10,11\n4,10,14\n9,12,10\n")
    tab.page.get_by_text("None of these").click()
    expect(tab.page.locator(".sheet tbody").first).to_have_text("31011")
    tab.field("The table has").first.select_option("points")
    tab.field("Lines to leave out").first.fill("4")
    assert tab.fits()
    tab.give_roles({"a": "name", "b": "coordinate", "c": "coordinate"})
    expect(tab.headline).to_have_text("Total weight: 3")
    assert uploads(tab) == 1


def test_a_refusal_with_no_readings_shows_the_rows(visit, expect):
    tab = visit("/#spanning-trees")
    tab.paste("from,to,km\nmill,barn,5\nbarn,well,1e999\nwell,gate,2\n")
    expect(tab.page.locator(".refusal .sheet tbody").first).to_have_text("millbarn5")
    expect(tab.page.locator(".readings")).to_have_count(0)
    tab.field("Lines to leave out").first.fill("3")
    tab.press("Read it this way")
    expect(tab.headline).to_have_text("Total km: 7")


def test_lower_is_better_and_ignore_case_can_be_set(visit, expect):
    tab = visit()
    tab.upload("models.csv", (READINGS / "lower_is_better.csv").read_text())
    tab.choose("every column")
    expect(tab.headline).to_have_text("Winner: cedar")
    tab.press("Remove none")
    for column in ("latency_ms", "cost_usd"):
        tab.field("Columns in which less is more").fill(column)
        tab.press("Add to Columns in which less is more")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: ash")

    tab = visit("/#spanning-trees")
    tab.paste((READINGS.parent / "graphs/name_in_two_cases.csv").read_text())
    tab.choose("different vertices")
    expect(tab.headline).to_have_text("Total km: 18")
    tab.field("Names that differ only in case").select_option("Are one vertex")
    tab.press("Find it again")
    expect(tab.headline).to_have_text("Total km: 9")


def test_an_answer_that_is_the_empty_text_outlasts_a_recount(visit, expect):
    tab = visit()
    tab.upload("nl.csv", (READINGS / "nl_blank.csv").read_text())
    tab.choose('"Geen keuze" is a candidate')
    tab.field("Exclude").filter(has_text="Geen keuze").select_option("Elm")
    tab.press("Recount")
    expect(tab.page.get_by_role("button", name="Remove Elm")).to_be_visible()
    expect(tab.field("Compare")).to_contain_text("Geen keuze")


def test_scores_of_judges_get_their_own_rule_for_gaps(visit, expect):
    tab = visit()
    tab.upload("judges.csv", (READINGS / "judges.csv").read_text())
    tab.page.get_by_text("Columns and example rows").click()
    expect(tab.page.get_by_role("region", name="Example ballots").locator("th").first).to_have_text("Oak")
    expect(tab.field("Unranked candidates")).to_have_value("last")
    tab.change("Scores: the highest is best")
    expect(tab.field("Unranked candidates")).to_have_value("ignored")


def test_a_change_of_roles_is_checked_and_followed(visit, expect):
    tab = visit()
    tab.paste("Ash,Birch,Cedar\n1,2,3\n1,3,2\n3,2,1\n2,3,1\n1,2,3\n")
    expect(tab.headline).to_have_text("Winner: Ash")
    tab.page.get_by_text("Columns and example rows").click()
    tab.give_roles(dict.fromkeys(["Ash", "Birch", "Cedar"], "left out"))
    expect(tab.page.locator(".columns .fault")).to_have_text("Give the role “Candidate” to a column.")
    tab.give_roles({"Ash": "count", "Birch": "candidate", "Cedar": "candidate"})
    tab.choose("lowest")
    expect(tab.headline).to_have_text("Winner: Cedar")


def test_places_keep_their_order_when_one_is_left_out(visit, expect):
    tab = visit()
    tab.upload("points.csv", (READINGS / "points_123_cols.csv").read_text())
    tab.choose('are "3 points"')
    tab.page.get_by_text("Columns and example rows").click()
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
    tab.page.get_by_text("None of these").click()
    tab.give_roles({"here": "source", "there": "target", "metres": "weight"})
    expect(tab.headline).to_have_text("Total metres: 13")
    tab.page.get_by_text("Columns and example rows").click()
    tab.give_roles({"pounds": "weight"})
    expect(tab.headline).to_have_text("Total pounds: 144")
    tab.field("The table has").select_option("points")
    expect(tab.page.locator(".frame img:visible")).to_have_count(2)  # they move the button
    tab.press("Find it again")
    expect(tab.headline).to_have_text("Total weight: 5")


def test_a_refusal_takes_words_in_the_order_ticked(visit, expect):
    tab = visit()
    tab.page.locator(".before > summary").click()
    tab.page.locator("summary", has_text="Reading the file").click()
    tab.field("The table has").select_option("rank_per_candidate")
    tab.paste(
        "Q [Ash],Q [Birch],Q [Cedar]\nmeh,yay,ugh\nugh,yay,meh\nyay,meh,ugh\nick,yay,meh\nmeh,yay,ick\n"
    )
    for word in ("yay", "meh", "ugh", "ick"):
        tab.page.get_by_role("checkbox", name=word).check()
    tab.press("Continue")
    expect(tab.headline).to_have_text("Winner: Birch")


def test_an_election_stored_without_its_outcome_still_shows_it(visit, expect, http):
    job = http.post("/v1/elections?seats=1", content="Ash > Birch\nBirch > Ash\n", headers=PATIENT).json()
    del job["result"]["outcome"]
    tab = visit()
    tab.page.route(f"**/v1/elections/{job['id']}", lambda route: route.fulfill(json=job))
    tab.page.goto(f"{tab.origin}/#elections/{job['id']}")
    expect(tab.headline).to_have_text("Undecided between Ash and Birch")


def test_a_result_without_the_newer_fields_still_shows(visit, expect, http):
    job = http.post("/v1/spanning-trees", content="from,to,km\nmill,barn,3\n", headers=PATIENT).json()
    for field in ("assumptions", "plan", "columns", "roles", "example_columns", "examples"):
        del job["result"]["reading"][field]
    del job["result"]["weight_column"], job["result"]["weight_unit"]
    job["result"]["reading"] |= {"columns_used": ["from", "to", "km"], "columns_left_out": []}
    job["result"] = json.loads(with_current_reading(json.dumps(job["result"]).encode()))
    tab = visit()
    tab.page.route(f"**/v1/spanning-trees/{job['id']}", lambda route: route.fulfill(json=job))
    tab.page.goto(f"{tab.origin}/#spanning-trees/{job['id']}")
    expect(tab.headline).to_have_text("Total weight: 3")
    expect(tab.page.get_by_text("3 columns used")).to_be_visible()
