"""Elections on the web page, in a real browser."""

import csv
import io
import json
import os
import re
import signal
from contextlib import suppress

from tests.app.web.visit import PHONE
from tests.paths import ROOT
from tests.workers.running import LARGE_ELECTION, until

# Ash beats Birch 6 to 3, Birch beats Cedar 7 to 2, and Cedar beats Ash 5 to 4.
CYCLE = {("Ash", "Birch", "Cedar"): 4, ("Birch", "Cedar", "Ash"): 3, ("Cedar", "Ash", "Birch"): 2}
CYCLE_LINES = "".join(f"{count}: {' > '.join(ranking)}\n" for ranking, count in CYCLE.items())


def google_form(**questions):
    """A grid for each question, and a row for each voter of CYCLE. A question's value orders the rankings."""
    names = ("Ash", "Birch", "Cedar")
    rows = [["Timestamp", *(f"{question} [{name}]" for question in questions for name in names)]]
    for ranking, count in CYCLE.items():
        ranks = [ranking[::step].index(name) + 1 for step in questions.values() for name in names]
        rows += [[f"2025/03/01 9:0{len(rows)}:0{voter} AM GMT", *ranks] for voter in range(count)]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def test_a_google_form_gives_its_winner_a_why_and_downloads(visit, expect):
    tab = visit()
    tab.upload("Trees (Responses).csv", google_form(Avenue=1))
    expect(tab.headline).to_have_text("Winner: Ash")

    tab.page.locator("td[data-a=Ash][data-b=Cedar]").click()
    expect(tab.page.locator(".answer")).to_contain_text("Ash beats Cedar: the path Ash → Birch → Cedar")
    expect(tab.page.locator(".answer .weakest")).to_have_text(["6–3, weakest →", "5–4 →"])

    tab.press("How it was read")
    expect(tab.page.locator("#reading")).to_be_in_viewport()
    expect(tab.page.locator("#reading")).to_contain_text("Timestamp")

    name, ranking = tab.download("Ranking: CSV")
    assert name == "Trees (Responses)-ranking.csv"
    assert [row[1] for row in csv.reader(io.StringIO(ranking))] == ["candidate", "Ash", "Birch", "Cedar"]


def test_the_keyboard_alone_reaches_a_why(visit, expect):
    tab = visit()
    keys = tab.page.keyboard

    def tab_to(target):
        for _ in range(20):
            keys.press("Tab")
            if target.evaluate("target => target.matches(':focus')"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    tab_to(tab.page.get_by_label("Or paste ballots"))
    keys.insert_text(CYCLE_LINES)
    keys.press("Tab")
    keys.press("Enter")
    expect(tab.page.get_by_role("status").last).to_have_text("Winner: Ash")
    tab_to(tab.page.get_by_role("button", name="Ash against Birch"))
    for key in ("ArrowDown", "ArrowLeft", "Enter"):  # down steps over Birch against Birch
        keys.press(key)
    expect(tab.page.locator("td.asked")).to_have_attribute("data-a", "Cedar")
    expect(tab.page.locator("td.asked")).to_have_attribute("data-b", "Ash")
    keys.press("Tab")
    expect(tab.field("Compare")).to_be_focused()


def test_an_ambiguous_file_offers_its_choice_and_a_recount_keeps_it(visit, expect, service):
    tab = visit()
    tab.upload("two.csv", google_form(Avenue=1, Park=-1))
    expect(tab.page.locator(".readings p")).to_contain_text(["Avenue", "Park"])
    refused = tab.job_path
    tab.page.reload()
    tab.choose("Park")
    expect(tab.headline).to_have_text("Winner: Cedar")
    assert service.http.get(refused).status_code == 404

    tab.field("Exclude").select_option("Cedar")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: Birch")  # Avenue would give Ash
    tab.press("Remove Cedar")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: Cedar")
    assert sum(request.method == "POST" and "from_job" not in request.url for request in tab.requests) == 1


def test_each_rule_reaches_the_count(visit, expect, service):
    tab = visit()
    tab.paste(CYCLE_LINES)

    def recount():
        before = tab.page.url
        tab.press("Recount")
        expect(tab.page).not_to_have_url(before)
        expect(tab.page.locator("#progress")).to_be_hidden()
        return service.http.get(tab.job_path).json()["result"]["options"].items()

    tab.field("Strength of a win").select_option("Margin")
    tab.field("Unranked candidates").select_option("Are not compared")
    tab.field("Seats").fill("2")
    tab.field("Ties").select_option("Are broken by a draw")
    tab.field("Seed").fill("0")
    assert recount() >= {"strength": "margin", "unranked": "ignored", "seats": 2, "seed": 0}.items()
    expect(tab.headline).to_have_text("Elected: Ash and Birch")

    tab.field("Method").select_option("Schulze STV")
    tab.field("Unranked candidates").select_option("Come last")
    assert recount() >= {"method": "schulze_stv", "seats": 2, "seed": None}.items()

    tab.field("Method").select_option("Schulze method")
    tab.field("Strength of a win").select_option("winning_votes")
    tab.page.get_by_text("Debian’s procedure").click()
    tab.field("Default option").select_option("Cedar")
    tab.field("Quorum").fill("2.5")
    tab.field("Supermajority").select_option("Birch")
    debian = {"strength": "winning_then_losing", "quorum": 2.5, "supermajority": ["Birch=3:1"]}
    assert recount() >= debian.items()
    expect(tab.headline).to_have_text("Elected: Birch")


def test_a_refusal_leaves_the_result_and_the_text_as_they_were(visit, expect):
    tab = visit()
    tab.paste("Ash > Birch > Ash")
    expect(tab.page.locator(".refusal")).to_contain_text('"Ash" appears twice')
    expect(tab.page.get_by_label("Or paste")).to_have_value("Ash > Birch > Ash")
    tab.paste(json.dumps({"ballots": [{"ranking": ["Ash", "Birch"], "no_opinion": ["Cedar"]}]}))
    tab.field("Method").select_option("Schulze STV")
    address = tab.page.url
    tab.press("Recount")
    expect(tab.page.locator(".refusal")).to_contain_text("needs seats")
    tab.press("Dismiss")
    expect(tab.headline).to_contain_text("Ash")
    assert tab.page.url == address

    expect(tab.page.get_by_role("button", name="Ballots, without identities")).to_have_text(["JSON"])
    tab.refusals = {422}


def test_a_link_can_be_shared_and_survives_reload_and_back_until_deleted(visit, expect, service):
    tab = visit(permissions=["clipboard-read", "clipboard-write"])
    tab.paste(CYCLE_LINES)
    tab.press("Make a link")
    tab.press("Copy")
    expect(tab.page.get_by_role("button", name="Copied")).to_be_visible()
    link = tab.page.evaluate("navigator.clipboard.readText()")
    tab.field("Exclude").select_option("Ash")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: Birch")
    tab.page.reload()
    expect(tab.headline).to_have_text("Winner: Birch")
    tab.page.go_back()
    expect(tab.headline).to_have_text("Winner: Ash")

    other = visit(link, **PHONE)
    expect(other.headline).to_have_text("Winner: Ash")
    assert other.fits()

    path = tab.job_path
    tab.delete("Delete", "Keep it")
    assert service.http.get(path).status_code == 200
    tab.delete("Delete", "Delete")
    expect(tab.page.locator(".notice:visible")).to_have_text("“Pasted text” was deleted.")
    other.page.reload()
    expect(other.page.locator(".refusal")).to_contain_text("This result is not here")
    other.refusals = {404}


def test_a_long_job_shows_progress_through_a_reload_and_can_be_cancelled(visit, expect, service):
    tab = visit()
    engine = service.idle_engine()
    os.kill(engine, signal.SIGSTOP)
    try:
        tab.upload("large.txt", LARGE_ELECTION)
        expect(tab.page).to_have_url(re.compile(r"#elections/\w+"))
        path = tab.job_path
        tab.page.reload()
        expect(tab.page.get_by_text("Choose a file")).to_be_visible()
        expect(tab.page.get_by_role("progressbar")).to_be_visible()
        tab.page.get_by_role("button", name="Cancel").click()
        expect(tab.page.get_by_role("status")).to_have_text("Cancelled.")
        expect(tab.page.get_by_role("progressbar")).to_be_hidden()
        until(lambda: service.http.get(path).status_code == 404, 5)
    finally:
        with suppress(ProcessLookupError):  # cancelling kills it
            os.kill(engine, signal.SIGCONT)


def test_a_file_can_be_dropped_on_the_start_and_on_a_result(visit, expect):
    tab = visit()
    tab.drop(".drop", "trees.txt", CYCLE_LINES)
    expect(tab.headline).to_have_text("Winner: Ash")
    expect(tab.page).to_have_title("trees.txt · tallytree")
    tab.drop(".report", "more.txt", "Elm > Oak")
    expect(tab.headline).to_have_text("Winner: Elm")


def test_one_candidate_and_a_pairwise_matrix_have_results(visit, expect):
    tab = visit()
    tab.paste('{"ballots": [["Ash"]]}')
    expect(tab.headline).to_have_text("Winner: Ash")
    tab.page.go_back()
    expect(tab.page.get_by_label("Or paste")).to_have_value('{"ballots": [["Ash"]]}')
    tab.paste(",Ash,Birch,Cedar\nAsh,0,6,4\nBirch,3,0,7\nCedar,5,2,0\n")
    expect(tab.headline).to_have_text("Winner: Ash")
    tab.field("Seats").fill("2")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Elected: Ash and Birch")


def test_the_strength_outlives_a_count_by_another_method(visit, expect):
    tab = visit()
    tab.paste(CYCLE_LINES)
    tab.field("Strength of a win").select_option("Margin")
    for method in ("Instant runoff", "Schulze method"):
        tab.field("Method").select_option(method)
        tab.press("Recount")
        expect(tab.page.locator(".report .facts")).to_contain_text(method)
    expect(tab.field("Strength of a win")).to_have_value("margin")


def test_a_leaderboard_has_intervals_and_a_why_without_paths(visit, expect):
    tab = visit()
    tab.upload("battles.csv", (ROOT / "examples/battles.csv").read_text())
    tab.field("Method").select_option("bradley_terry")
    tab.field("Resamples").fill("50")
    tab.field("Title of the report").fill("Models in May")
    tab.press("Recount")
    expect(tab.page.locator(".report .kicker")).to_have_text("Models in May")
    bars = tab.page.locator("#intervals .bar")
    expect(bars).to_have_count(tab.field("Compare").locator("option").count())
    assert bars.first.bounding_box()["width"] > 5
    tab.press("Why?")
    expect(tab.page.locator(".answer p")).to_be_visible()
    expect(tab.page.locator(".answer dl")).to_have_count(0)


def test_messages_use_the_words_of_the_controls(visit, expect):
    tab = visit()
    tab.paste("3: Ash\n2: Birch > Ash\n1: Cedar > Birch\n1: Cedar")
    expect(tab.page.locator(".report .warnings")).to_contain_text("“Unranked candidates: Are not compared”")
    tab.field("Ties").select_option("Are broken by a draw")
    tab.press("Recount")
    expect(tab.page.locator(".refusal")).to_contain_text("anyone can repeat it. See “Seed” below.")
    tab.refusals = {422}


def test_a_cell_and_its_answer_are_both_in_sight_in_a_tall_table(visit, expect):
    names = [f"Motion to amend the standing orders, number {number}" for number in range(1, 26)]
    tab = visit(viewport={"width": 1280, "height": 650})
    tab.paste(json.dumps({"ballots": [names]}))
    cell = tab.page.locator("td[data-a] button").first
    cell.press("Enter")
    expect(tab.page.locator(".answer p")).to_be_in_viewport()
    expect(cell).to_be_in_viewport()
    assert cell.bounding_box()["y"] < tab.page.locator(".why.asked").bounding_box()["y"]
    assert len(set(tab.page.locator(".pairwise thead th").all_inner_texts())) == 25


def test_where_a_result_lists_only_the_top_any_name_can_be_typed(visit, expect):
    tab = visit()
    tab.upload("games.csv", "winner,loser\n" + "".join(f"p{n // 2},p{n}\n" for n in range(2, 140_000)))
    expect(tab.headline).to_have_text("Winner: p1")
    tab.retype("With", "p139999")
    tab.press("Why?")
    expect(tab.page.locator(".answer")).to_contain_text("p1 beats p139999: the path p1 → p2 → p4")
