"""One visitor's tab, with all that it asked for and all that went wrong in it."""

import re
from contextlib import suppress
from pathlib import Path

from tests.workers.running import until

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
# On a busy machine, one click in Swagger UI can take over half a minute.
PATIENCE_MILLISECONDS = 100_000


def _is_whole(file):
    with suppress(FileNotFoundError):  # Firefox replaces the empty file that holds the name
        return file.suffix != ".part" and file.stat().st_size > 0


class Visit:
    def __init__(self, context, origin, downloads):
        self.origin = origin
        self.downloads = downloads
        self.requests = []
        self.errors = []
        self.refusals = set()  # the statuses that the test provokes, which Chromium logs; 0 is no answer
        self.is_chromium = context.browser.browser_type.name == "chromium"
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        self.page = page = context.new_page()
        context.on("request", lambda request: self.requests.append(request))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: (self.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))

    def check(self):
        own = (f"{self.origin}/", f"blob:{self.origin}/", "data:")
        assert [request.url for request in self.requests if not request.url.startswith(own)] == []
        statuses = [
            re.search(r"responded with a status of (\d+)|(net::ERR_)", error) for error in self.errors
        ]
        assert [error for error, found in zip(self.errors, statuses, strict=True) if not found] == []
        if self.is_chromium:
            assert {int(found[1] or 0) for found in statuses} == self.refusals, self.errors

    def until(self, condition):
        """Playwright reports requests and runs routes only during a call, so each look makes one."""
        return until(lambda: self.page.wait_for_timeout(0) or condition(), PATIENCE_MILLISECONDS / 1000)

    def await_answers(self):
        """To every call so far. One that is late would otherwise meet what the test does next."""
        for request in list(self.requests):
            request.response()

    def upload(self, name, text):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_text("Choose a file").click()
        content = text if isinstance(text, bytes) else text.encode()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def paste(self, text):
        self.page.get_by_label("Or paste").fill(text)
        self.page.locator(".paste button").click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def delete(self, button, answer):
        self.press(button)
        self.page.get_by_role("dialog").get_by_role("button", name=answer, exact=True).click()

    def drop(self, target, name, text):
        carry = "([n, t]) => { const d = new DataTransfer(); d.items.add(new File([t], n)); return d; }"
        files = self.page.evaluate_handle(carry, [name, text])
        self.page.locator(target).dispatch_event("drop", {"dataTransfer": files})

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def choose(self, words):
        """The first of a refusal's cards that says this."""
        card = self.page.locator(".readings li").filter(has=self.page.locator("p", has_text=words))
        card.first.get_by_role("button").click()

    def change(self, value):
        """Of the one convention above a result."""
        self.press("Change")
        self.page.locator(".convention select").select_option(value)
        self.press("Continue")

    def give_roles(self, roles):
        for column, role in roles.items():
            self.field(f"Role of {column}").select_option(role)
        self.press("Read it this way")

    def retype(self, label, text):
        """In Firefox, Playwright's `fill` adds to what a number field holds."""
        self.field(label).press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def download(self, name, read=Path.read_text):
        if not self.is_chromium:  # Playwright does not report what Firefox saves from a blob
            before = set(self.downloads.iterdir())
            self.press(name)
            [saved] = self.until(
                lambda: [file for file in set(self.downloads.iterdir()) - before if _is_whole(file)]
            )
            return saved.name, read(saved)
        with self.page.expect_download() as saving:
            self.press(name)
        return saving.value.suggested_filename, read(Path(saving.value.path()))

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    @property
    def headline(self):
        return self.page.locator(".report h1, .totals h2")

    @property
    def job_path(self):
        return "/v1/" + self.page.evaluate("location.hash")[1:].partition("?")[0]
