"""All questions of one file on the web page, in a real browser."""

import re

from tests.app.api.test_meetings import polls
from tests.app.web.test_elections import google_form
from tests.app.web.visit import PHONE

REPORT = "Report of all questions: HTML"


def outcomes(report):
    return re.findall("<h1>(.*?)</h1>", report)


def test_every_view_of_a_meeting_agrees_on_each_contests_own_rules(visit, expect):
    tab = visit()
    tab.upload("meeting.csv", google_form(Avenue=1, Park=-1))
    tab.press("Count all questions")
    expect(tab.page.locator(".meeting tbody tr").first).to_contain_text("1 is the first choice")
    tab.page.get_by_role("link", name="Avenue").click()
    expect(tab.headline).to_have_text("Winner: Ash")
    tab.field("Seats").fill("2")
    tab.field("Strength of a win").select_option("margin")
    tab.field("Title of the report").fill("Spring meeting")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Elected: Ash and Birch")
    report = tab.download(REPORT)[1]
    assert outcomes(report) == ["Spring meeting", "Elected: Ash and Birch", "Winner: Cedar"]
    assert report.count("less the votes against") == 1

    tab.press("Park")
    expect(tab.headline).to_have_text("Winner: Cedar")
    tab.page.reload()
    expect(tab.field("Strength of a win")).to_have_value("winning_votes")
    assert tab.download(REPORT)[1] == report
    name, ranking = tab.download("Ranking: CSV")
    assert name == "meeting-Park-ranking.csv" and "Avenue" not in ranking
    tab.press("Make a link")
    expect(link := tab.field("Link to this result")).to_have_value(re.compile("question=Park"))
    for address in (tab.page.url, link.input_value()):
        other = visit(address)
        expect(other.headline).to_have_text("Winner: Cedar")
        other.press("Avenue")
        expect(other.headline).to_have_text("Elected: Ash and Birch")
        other.press("Why?")
        expect(other.page.locator(".answer p")).to_contain_text("Ash")
        assert outcomes(other.download(REPORT)[1]) == outcomes(report)
        other.press("All questions")
        expect(other.page.locator(".meeting tbody tr").first).to_contain_text("2 seats")
        expect(other.page.locator(".heading h1")).to_have_text("Spring meeting")
    assert sum(request.method == "POST" and "filename" in request.url for request in tab.requests) == 1


def test_a_job_of_one_contest_leads_to_the_meeting_and_keeps_its_rules_to_itself(visit, expect, http):
    rules = {"question": "Avenue", "seats": 2, "strength": "margin", "exclude": "Cedar", "title": "Spring"}
    job = http.post("/v1/elections", params=rules, content=google_form(Avenue=1, Park=-1)).json()
    tab = visit(f"/#elections/{job['id']}")
    expect(tab.headline).to_have_text("Elected: Ash and Birch")
    tab.press("Park")
    expect(tab.headline).to_have_text("Winner: Cedar")
    assert outcomes(tab.download(REPORT)[1]) == ["Spring", "Elected: Ash and Birch", "Winner: Cedar"]
    tab.press("Avenue")
    expect(tab.field("Seats")).to_have_value("2")
    tab.field("Seats").fill("")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: Ash")
    options = http.get(tab.job_path).json()["options"]
    assert sorted(options["per_question"]) == ["Avenue:exclude=Cedar", "Avenue:strength=margin"]
    assert options.keys().isdisjoint({"seats", "strength", "exclude"})


def test_many_contests_are_paged_and_searched_and_take_rules_for_all(visit, expect):
    tab = visit(**PHONE)
    tab.upload("polls.csv", polls(104).decode())
    tab.press("Count all questions")
    rows = tab.page.locator(".meeting tbody tr")
    expect(rows).to_have_count(25)
    tab.field("Method").select_option("copeland")
    tab.press("Recount")
    expect(rows.first).to_contain_text("Copeland")
    tab.press("Next")
    expect(rows.first).to_contain_text("Winner: Ash 25")
    assert tab.fits()
    assert tab.download("Ranking: CSV")[1].count("\n") == 1 + 2 * 104
    tab.field("Find a question").fill("103")
    tab.press("Find")
    tab.page.get_by_role("link", name="Poll 103").click()
    expect(tab.headline).to_have_text("Winner: Ash 103")
    tab.page.go_back()
    expect(rows).to_have_count(1)
