"""The page deletes only what it names and shows only what is kept, though answers are late or lost."""

import os
import re
from uuid import uuid4

import pytest

from tests.app.web.swagger_route import Route
from tests.workers.running import LARGE_ELECTION, PATIENT, paused

LISTS, JOBS, POSTS = re.compile(r"/v1/elections\?limit="), "**/v1/elections/*", "**/v1/elections?filename=*"


@pytest.fixture
def name():
    return f"{uuid4().hex[:8]}.txt"


def count(http, name, recounts=0):
    job = http.post("/v1/elections", params={"filename": name}, content="Ash > Birch", headers=PATIENT).json()
    for _ in range(recounts):
        http.post("/v1/elections", params={"from_job": job["id"]}, headers=PATIENT)
    return job["id"]


def kept(http, name):
    return [job["id"] for job in http.get("/v1/elections").json()["jobs"] if job["filename"] == name]


def lose_the_answer(route):
    route.fetch()
    route.abort()


def test_the_dialog_opens_at_once_and_deletes_only_the_file_that_it_names(visit, expect, http, name):
    other = f"other-{name}"
    count(http, name), count(http, other)
    tab, held = visit(), []
    buttons = [tab.page.get_by_label(f"Delete {each}", exact=True).element_handle() for each in (name, other)]
    tab.page.route(LISTS, lambda route: held.append(route))
    tab.page.evaluate("buttons => buttons.forEach((button) => button.click())", buttons)
    expect(tab.page.get_by_role("dialog")).to_contain_text(f"“{name}”")
    tab.page.get_by_role("dialog").get_by_role("button", name="Delete", exact=True).click()
    expect(tab.page.locator(".jobs li", has_text=name)).to_contain_text([other])
    expect(tab.page.locator(".notice:visible")).to_have_text(f"“{name}” was deleted.")
    assert (len(kept(http, name)), len(kept(http, other))) == (0, 1)


def test_a_refused_upload_outlives_another_file_and_dismiss(visit, expect, http, name):
    tab = visit()
    for each in (name, f"next-{name}"):
        tab.upload(each, f"{each} > Ash > {each}")
        expect(tab.page.locator(".jobs li").first).to_contain_text(each)
        expect(tab.page.locator(".refusal")).to_contain_text(f'"{each}" appears twice')
    tab.press("Dismiss")
    tab.paste("Ash > Birch")
    expect(tab.headline).to_be_visible()
    assert len(kept(http, name)) == len(kept(http, f"next-{name}")) == 1


@pytest.mark.parametrize("answer", ["late", "lost"])
def test_cancel_deletes_an_upload_that_has_all_arrived(visit, expect, http, name, answer):
    tab, held = visit(), []
    tab.page.route(POSTS, lambda route: held.append((route, route.fetch())))
    tab.upload(name, "Ash > Birch")
    tab.until(lambda: held)
    tab.press("Cancel")
    tab.press("Cancel")
    expect(tab.page.locator("#announcement")).to_have_text("Cancelling")
    [(route, response)] = held
    route.fulfill(response=response) if answer == "late" else route.abort()
    expect(tab.page.locator("#announcement")).to_have_text("Cancelled.")
    assert kept(http, name) == []
    assert [request.method for request in tab.requests].count("DELETE") == 1
    expect(tab.page.locator(".jobs li", has_text=name)).to_have_count(0)
    tab.refusals = {0} if answer == "lost" else set()


def test_cancel_stops_a_large_file_that_is_on_its_way(visit, expect, http, name):
    tab = visit()
    tab.page.route(POSTS, lambda route: None)
    with tab.page.expect_request(POSTS):
        tab.upload(name, "Ash > Birch\n" * 100_000)
    with tab.page.expect_event("requestfailed"):
        tab.press("Cancel")
    expect(tab.page.locator("#announcement")).to_have_text("Cancelled.")
    assert kept(http, name) == []


def test_a_second_press_makes_no_second_job(visit, expect):
    tab = visit()
    tab.page.get_by_label("Or paste").fill("Ash > Birch")
    tab.page.locator(".paste button").evaluate("button => (button.click(), button.click())")
    tab.field("Exclude").select_option("Ash")
    recount = tab.page.get_by_role("button", name="Recount")
    recount.dblclick()
    expect(tab.headline).to_have_text("Winner: Birch")
    recount.dispatch_event("click", {"detail": 2})  # the service was quicker than the finger
    tab.download("Ranking: CSV")
    assert [request.method for request in tab.requests].count("POST") == 2


def test_the_list_follows_jobs_that_end_or_are_cancelled(visit, expect, service, http, name):
    at_once = {"Prefer": "respond-async"}
    with paused(service.idle_engine()):
        jobs = [
            http.post("/v1/elections", params={"filename": name}, content=LARGE_ELECTION, headers=at_once)
            for _ in range(2)
        ]
        rows = visit().page.locator(".jobs li", has_text=name)
        expect(rows.filter(has_text=re.compile("Running|Waiting")).first).to_be_visible()
        http.delete(jobs[-1].headers["location"])
        expect(rows).to_have_count(1)
    expect(rows).to_contain_text(["Ash"])


def test_a_deletion_whose_answer_was_lost_is_known_to_be_done(visit, expect, http, name):
    tab = visit(f"/#elections/{count(http, name)}")
    expect(tab.headline).to_be_visible()
    tab.await_answers()
    tab.page.route(JOBS, lose_the_answer)
    tab.delete("Delete", "Delete")
    expect(tab.page.locator(".notice:visible")).to_have_text(f"“{name}” was deleted.")
    expect(tab.headline).to_have_count(0)
    tab.refusals = {0}


def test_a_result_that_was_deleted_elsewhere_leaves_the_screen(visit, expect, http, name):
    job = count(http, name)
    tab = visit(f"/#elections/{job}")
    expect(tab.headline).to_be_visible()
    tab.await_answers()
    http.delete(f"/v1/elections/{job}")
    tab.press("Why?")
    expect(tab.page.locator(".notice:visible")).to_contain_text(f"“{name}” is no longer here")
    expect(tab.headline).to_have_count(0)
    tab.refusals = {404}


def test_an_interrupted_delete_all_can_be_finished(visit, expect, http, name):
    tab, calls = visit(f"/#elections/{count(http, name, recounts=2)}"), []
    expect(tab.headline).to_be_visible()
    tab.await_answers()
    tab.page.route(
        JOBS, lambda route: (calls.append(1), route.abort() if len(calls) == 2 else route.continue_())
    )
    tab.delete("Delete", "Delete all 3")
    expect(tab.page.locator("aside .fault:visible")).to_contain_text("2 of the 3 results are still kept")
    assert len(kept(http, name)) == 2
    later = http.post("/v1/elections", params={"from_job": kept(http, name)[0]}).json()["id"]
    tab.press("Try again")
    expect(tab.page.locator(".notice:visible")).to_contain_text("All 3 results")
    assert kept(http, name) == [later]  # the dialog did not name it
    tab.refusals = {0}


def test_a_key_in_curly_quotes_is_sent_without_them(visit, expect):
    tab = visit("/docs")
    tab.page.evaluate(
        "sessionStorage.setItem('tallytree-key', '“oak-0123456789abcdef”')"
    )  # as Authorize does
    with tab.page.expect_request(LISTS) as sent:
        tab.page.goto(tab.origin)
    assert sent.value.headers["authorization"] == "Bearer oak-0123456789abcdef"
    expect(tab.page.get_by_label("Or paste")).to_be_visible()


def test_a_file_that_was_saved_again_is_not_blamed_on_the_service(visit, expect, tmp_path):
    (file := tmp_path / "saved.txt").write_text("Ash > Birch")
    tab = visit()
    tab.page.route(POSTS, lambda route: route.abort(), times=1)
    tab.page.locator("input[type=file]").set_input_files(file)
    expect(tab.page.locator(".refusal")).to_contain_text("did not answer")
    file.write_text("Birch > Ash > Cedar")
    os.utime(file, (0, file.stat().st_mtime + 10))
    tab.press("Try again")
    expect(tab.page.locator(".refusal")).to_contain_text("Choose it again")
    tab.page.locator("input[type=file]").set_input_files(file)
    expect(tab.headline).to_have_text("Winner: Birch")
    tab.refusals = {0}


def test_swagger_ui_shows_a_long_answer_without_colouring_it(visit, expect, http):
    edges = "from,to,weight\n" + "".join(f"v{at},v{at + 1},{at}\n" for at in range(10_000))
    job = http.post("/v1/spanning-trees", content=edges, headers=PATIENT).json()
    route = Route(visit("/docs"), "get", "/v1/spanning-trees/{id}/edges")
    route.fill("id", job["id"])
    route.execute()
    expect(route.shown).to_contain_text('"v10000"')
    assert route.shown.locator("span").count() == 0
