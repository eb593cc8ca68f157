"""A count in rounds, on the page, on a phone and on paper."""

from tests.app.web.visit import PHONE
from tests.paths import ROOT

# The width between the margins of A4.
PAPER = {"width": 680, "height": 1000}


def test_a_file_with_seats_is_offered_the_methods_that_fill_them(visit, expect):
    tab = visit()
    tab.upload("council.blt", (ROOT / "examples" / "council.blt").read_text())
    expect(tab.page.get_by_label("Seats", exact=True).first).to_contain_text("This file is for 3 seats")
    tab.press("Count by Scottish STV")
    expect(tab.headline).to_contain_text("Elected: Alder")
    expect(tab.page.get_by_text("This file is for")).to_have_count(0)
    expect(tab.page.locator(".votes-chart")).to_contain_text("Quota 58")
    assert "Alder,95," in tab.download("Rounds: CSV")[1].replace('"', "")


def test_no_round_is_lost_on_a_phone_or_on_paper(visit, expect):
    tab = visit(**PHONE)
    tab.paste(
        "".join(f"{100_000 + at}: Candidate {at} > Candidate 12\n" for at in range(12))
        + "200000: Candidate 12"
    )
    tab.field("Method").select_option("Instant runoff")
    tab.press("Recount")
    tables = tab.page.locator(".rounds")
    expect(tables.locator("thead .number")).to_have_text([str(number) for number in range(1, 13)])
    assert tab.fits()
    overflows = "table => table.scrollWidth > table.clientWidth"
    assert tables.first.locator(".scroll").evaluate(overflows)
    for table in tables.all():
        assert table.locator(".swipe").is_visible() or not table.locator(".scroll").evaluate(overflows)

    tab.page.set_viewport_size(PAPER)
    tab.page.emulate_media(media="print")
    boxes = [cell.bounding_box() for cell in tables.locator("thead .number").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= PAPER["width"]


def test_a_download_is_counted_by_its_own_rules_until_they_are_changed(visit, expect):
    tab = visit()
    tab.paste("4: A > C\n3: B > C\n2: C > B")
    tab.field("Method").select_option("Instant runoff")
    tab.press("Recount")
    expect(tab.headline).to_contain_text("Winner: B")
    text = tab.download("Ballots, without identities: BLT")[1]
    tab = visit()
    tab.upload("ballots.blt", text)
    expect(tab.headline).to_contain_text("Winner: B")
    expect(tab.page.locator(".warnings")).to_contain_text("were applied: “Method: Instant runoff”")
    tab.field("Method").select_option("Schulze method")
    tab.press("Recount")
    expect(tab.headline).to_contain_text("Winner: C")
