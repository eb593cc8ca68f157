import os
import shutil

import pytest

from tests.app.web.visit import PATIENCE_MILLISECONDS, Visit

# Neither browser may call its maker. The tests use 127.0.0.1, so no name needs to be looked up.
_QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_QUIET_FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0}
# Fewer processes and fewer frames save a quarter of its time.
_THRIFTY_FIREFOX = {
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "browser.newtab.preload": False,
    "browser.tabs.remote.separatePrivilegedContentProcess": False,
    "extensions.webextensions.remote": False,
    "network.process.enabled": False,
    "places.history.enabled": False,
    "layout.frame_rate": 20,
    "ui.prefersReducedMotion": 1,
}


def _lack(reason):
    (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(reason)


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or _lack(f"{names[0]} is not on the PATH; `make browser` installs it")


# Playwright holds the thread's event loop while it runs, so it must not outlive these tests.
@pytest.fixture(scope="module")
def playwright():
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        _lack("playwright is not installed; it is in the extra `dev`")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(
        executable_path=_program("chromium-headless-shell", "chromium", "chromium-browser"),
        args=_QUIET_CHROMIUM,
    )


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(playwright, downloads):
    """The system's own Firefox, driven by WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("firefox-esr", "firefox"),
        firefox_user_prefs=_QUIET_FIREFOX | _THRIFTY_FIREFOX,
        downloads_path=downloads,
    )


@pytest.fixture
def engine():
    """The name of the fixture that a test visits with. test_firefox.py overrides it."""
    return "browser"


@pytest.fixture
def expect(playwright):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(engine, downloads, request):
    """`visit(path)` is a new visitor's tab. None may reach another origin, or log an error."""
    browser, visits = request.getfixturevalue(engine), []

    def visit(path="/", at=None, **settings):
        origin = str((at or request.getfixturevalue("service")).http.base_url)
        visits.append(Visit(browser.new_context(**settings), origin, downloads))
        visits[-1].page.goto(path if path.startswith(origin) else origin + path)
        return visits[-1]

    yield visit
    for each in visits:
        each.page.context.close()
    for each in visits:
        each.check()
