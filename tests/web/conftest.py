import os
import shutil

import pytest

from tests.web.visit import Visit

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


# Playwright holds the thread's event loop while it runs, so it must not outlive these tests.
@pytest.fixture(scope="module")
def browser():
    lack = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        lack("chromium is not on the PATH; `make browser` installs it")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        lack("playwright is not installed; it is in the extra `dev`")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser, request):
    """`visit(path)` is a new visitor's tab. None may reach another origin, or log an error."""
    visits = []

    def visit(path="/", at=None, **settings):
        origin = str((at or request.getfixturevalue("service")).http.base_url)
        visits.append(Visit(browser.new_context(**settings), origin))
        visits[-1].page.goto(path if path.startswith(origin) else origin + path)
        return visits[-1]

    yield visit
    for each in visits:
        each.page.context.close()
    for each in visits:
        each.check()
