"""No result is lost: the list of a user's jobs, deleting them, and a service that stops answering."""

import re

from tests.workers.running import paused, serving


def count_recount_and_be_refused(tab, expect, name):
    tab.upload(name, "Ash > Birch")
    tab.field("Exclude").select_option("Ash")
    tab.press("Recount")
    expect(tab.headline).to_have_text("Winner: Birch")
    tab.drop(".report", f"bad-{name}", "Ash > Birch > Ash")
    expect(tab.page.locator(".refusal")).to_be_visible()
    tab.page.goto(tab.origin)
    rows = tab.page.locator(".jobs li", has_text=name)
    expect(rows).to_contain_text(["appears twice", "Birch", "Ash"])
    expect(rows.first).to_contain_text("kept until")
    expect(rows.filter(has_text="Recounted")).to_contain_text(["Birch"])
    return rows


def test_the_start_lists_results_and_deletes_every_count_of_an_upload(visit, expect, service, engine):
    tab, name = visit(), f"{engine}.txt"
    rows = count_recount_and_be_refused(tab, expect, name)
    rows.last.get_by_role("link", name="Open").click()
    expect(tab.headline).to_have_text("Winner: Ash")
    path = tab.job_path
    tab.page.go_back()
    tab.delete(f"Delete {name}", "Delete all 2")
    expect(tab.page.locator(".notice:visible")).to_have_text(f"All 2 results from “{name}” were deleted.")
    expect(rows).to_contain_text([f"bad-{name}"])
    expect(rows).to_have_count(1)
    assert service.http.get(path).status_code == 404


def test_an_open_service_lists_only_this_browsers_jobs_and_a_frozen_one_is_noticed(visit, expect, tmp_path):
    with serving(tmp_path, allow_anonymous="true") as anyones:
        anyones.http.post("/v1/elections?filename=others.txt", content="Elm > Oak")
        tab = visit(at=anyones)
        rows = count_recount_and_be_refused(tab, expect, "mine.txt")
        expect(tab.page.locator(".jobs li")).to_have_count(3)
        rows.last.get_by_role("link", name="Open").click()
        expect(tab.headline).to_have_text("Winner: Ash")

        tab.page.clock.install()
        with paused(anyones.child("tallytree_app.api")):
            with tab.page.expect_request("**/why?*"):
                tab.press("Why?")
            tab.page.clock.fast_forward(16_000)
            expect(tab.page.locator(".why .fault")).to_contain_text("has said nothing for 15 seconds")
        tab.press("Try again")
        expect(tab.page.locator(".answer")).to_contain_text("Ash beats Birch")
        tab.refusals = {403}


def test_an_upload_whose_answer_was_lost_is_retried_as_the_same_job(visit, expect, service):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    tab = visit()
    tab.page.route("**/v1/elections?filename=*", lose_the_answer, times=1)
    tab.page.route("**/v1/elections?idempotency_key=*", lambda route: route.abort(), times=1)
    tab.page.route("**/report.html", lambda route: route.abort(), times=1)
    tab.upload("once.txt", "Ash > Birch")
    tab.press("Try again")
    expect(tab.page.locator(".report .fault")).to_contain_text("did not answer")
    tab.press("Try again")
    expect(tab.headline).to_have_text("Winner: Ash")
    assert [job["filename"] for job in service.http.get("/v1/elections").json()["jobs"]].count(
        "once.txt"
    ) == 1
    tab.refusals = {0}


def test_an_upload_goes_on_when_the_other_start_page_is_opened(visit, expect):
    held = []
    tab = visit()
    tab.page.route("**/v1/elections?filename=*", lambda route: held.append(route))
    tab.upload("slow.txt", "Ash > Birch")
    tab.page.get_by_role("link", name="Graphs").click()
    expect(tab.page.get_by_text("Drop your graph here")).to_be_visible()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.until(lambda: held)[0].continue_()
    expect(tab.headline).to_have_text("Winner: Ash")


def test_a_cancel_that_cannot_reach_the_service_keeps_the_address(visit, expect, service):
    tab = visit()
    tab.page.route("**/v1/elections/*", lambda route: route.abort())
    tab.paste("Ash > Birch")
    expect(tab.page.locator("#progress-stage")).to_have_text("Waiting for the service")
    tab.press("Cancel")
    expect(tab.page.locator(".refusal")).to_contain_text("The job is not cancelled")
    expect(tab.page).to_have_url(re.compile(r"#elections/\w+"))
    path = tab.job_path
    tab.page.unroute_all()
    tab.press("Try again")
    expect(tab.page.locator("#announcement")).to_have_text("Cancelled.")
    assert service.http.get(path).status_code == 404
    tab.refusals = {0}
