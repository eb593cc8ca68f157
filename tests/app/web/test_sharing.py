"""Share, and the page that a shared link opens, on a service with keys."""

from tests.workers.running import serving

FORM = "Email Address,Ash,Birch\nann@example.org,1,2\nbo@example.org,1,2\ncy@example.org,2,1\n"


def test_a_link_opens_a_read_only_result_without_a_key_until_it_is_withdrawn(visit, expect, tmp_path):
    with serving(tmp_path, api_keys="ash-key") as service:
        owner = visit(at=service)
        owner.upload("form.csv", FORM)
        owner.field("API key").fill("ash-key")
        owner.press("Use this key")
        owner.refusals = {401}
        expect(owner.page.locator(".sharing")).to_contain_text("no ballot")
        owner.press("Make a link")
        link = owner.field("Link to this result").input_value()

        holder = visit(link, at=service)
        expect(holder.headline).to_have_text("Winner: Ash")
        holder.press("Why?")
        expect(holder.page.locator(".report")).to_contain_text("Ash beats Birch")
        assert '1,"Ash"' in holder.download("Ranking: CSV")[1]
        for words in ("Recount", "Delete", "Make a link", "Ballots, without", "Email", "example.org"):
            expect(holder.page.locator("#view").get_by_text(words)).to_have_count(0)
        job_id, secret = owner.job_path.rpartition("/")[2], link.rpartition("/")[2]
        assert holder.page.url.endswith(f"/#shared/elections/{secret}")
        for request in holder.requests:
            assert job_id not in request.url and secret not in request.headers.get("referer", "")

        owner.page.reload()
        expect(owner.page.locator(".sharing")).to_contain_text("shared by 1 link")
        owner.press("Withdraw all links")
        expect(owner.page.locator(".sharing")).to_contain_text("No link to this result works")
        holder.page.reload()
        expect(holder.page.locator(".refusal")).to_contain_text("withdrawn")
        holder.refusals = {404}
