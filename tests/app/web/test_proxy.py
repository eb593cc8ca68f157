"""The service behind nginx with TLS and a path prefix, as the manual sets it up, and from other sites."""

import re
import socket
import subprocess
from types import SimpleNamespace

import httpx
import pytest

from tallytree.client import Client
from tests.app.web.swagger_route import Route
from tests.paths import ROOT
from tests.workers.running import LARGE_ELECTION, free_ports, program, serving, started, until

KEY = "0123456789abcdef" * 3
MANUAL = ROOT / "docs" / "operations.md"
NGINX = """
daemon off; master_process off; user root; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key;
        location / {{ return 404; }}
        {location}
    }}
    server {{ listen 127.0.0.1:{invited}; listen 127.0.0.1:{stranger}; return 200 "another site"; }}
}}
"""
SELF_SIGNED = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost "
    "-addext subjectAltName=IP:127.0.0.1 -keyout site.key -out site.pem"
)


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """nginx also serves two other sites, of which the service invites one."""
    nginx, folder = program("nginx", ">=1.24", "nginx"), tmp_path_factory.mktemp("proxy")
    subprocess.run(SELF_SIGNED.split(), cwd=folder, capture_output=True, check=True)
    port, invited, stranger = free_ports(3)
    sites = {"invited": f"http://127.0.0.1:{invited}", "stranger": f"http://127.0.0.1:{stranger}"}
    with serving(folder / "data", api_keys=KEY, root_path="/votes", cors_origins=sites["invited"]) as service:
        [location] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        location = location.replace(":8000", f":{service.http.base_url.port}")
        settings = NGINX.format(port=port, invited=invited, stranger=stranger, location=location)
        (folder / "nginx.conf").write_text(settings)
        log, origin = folder / "nginx.log", f"https://127.0.0.1:{port}"
        with (
            started([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], log) as process,
            httpx.Client(base_url=origin, verify=False, trust_env=False) as http,
        ):
            until(lambda: process.poll() is not None or listens(port))
            assert process.poll() is None, log.read_text()
            yield SimpleNamespace(
                http=http, url=f"{origin}/votes", certificate=folder / "site.pem", direct=service, **sites
            )


def test_the_page_counts_downloads_and_reloads(proxy, visit, expect):
    tab = visit("/votes", at=proxy, ignore_https_errors=True)
    tab.upload("trees.txt", "2: Oak > Elm\n1: Elm > Oak\n")
    tab.field("API key").fill(KEY)
    tab.press("Use this key")
    tab.refusals = {401}
    expect(tab.headline).to_contain_text("Oak")
    tab.page.reload()
    expect(tab.headline).to_contain_text("Oak")
    assert '1,"Oak"' in tab.download("Ranking: CSV")[1]


def test_swagger_ui_keeps_the_prefix_and_the_key(proxy, visit, expect):
    tab = visit("/votes/docs", at=proxy, ignore_https_errors=True)
    dialog = tab.page.locator(".modal-ux")
    tab.press("Authorize")
    dialog.get_by_role("textbox").fill(KEY)
    dialog.locator("button.authorize").click()
    tab.page.reload()
    route = Route(tab, "post", "/v1/elections")
    answer = route.execute()
    assert answer.url.startswith(f"{proxy.url}/v1/elections")
    assert answer.json()["result"]["winners"] == ["Cedar"]
    expect(route.answer).to_be_in_viewport()

    tab.press("Authorize")
    dialog.get_by_text("Logout").click()
    tab.page.goto(f"{proxy.url}/docs")
    tab.refusals.add(401)
    route = Route(tab, "post", "/v1/elections")
    assert route.execute().status == 401
    expect(route.answer).to_contain_text("401")


def test_the_python_client_follows_links_under_the_prefix(proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(proxy.certificate))
    (ballots := tmp_path / "large.txt").write_text(LARGE_ELECTION)  # past nginx's own limit of 1 MB
    with Client(proxy.url, KEY) as client:
        job = client.elections.submit(ballots)
        assert list(job.wait().winners) == ["Ash"]
        job.download("ranking.csv", tmp_path / "ranking.csv")
        assert '1,"Ash"' in (tmp_path / "ranking.csv").read_text("utf-8")
        assert job.id in [each.id for each in client.elections.list()]
        job.delete()
        assert job.id not in [each.id for each in client.elections.list()]


def test_every_address_that_the_service_gives_keeps_the_prefix(proxy):
    key = {"Authorization": f"Bearer {KEY}"}
    for _ in range(2):
        answer = proxy.http.post("/votes/v1/spanning-trees", content="a,b,1\nb,c,2\n", headers=key)
    links = answer.json()["links"]
    assert answer.headers["location"] == links["self"]
    pages = [f"{links['edges']}?limit=1", "/votes/v1/spanning-trees?limit=1&status=done"]
    following = [proxy.http.get(page, headers=key).json()["links"]["next"] for page in pages]
    for link in (links["self"], links["tree.csv"], *following):
        head, whole = (proxy.http.request(method, link, headers=key) for method in ("HEAD", "GET"))
        assert (head.status_code, int(head.headers["content-length"])) == (200, len(whole.content))
    assert proxy.http.get("/votes/docs/").headers["location"] == f"{proxy.url}/docs"
    kept = proxy.direct.http.get(links["self"], headers=key)  # as a proxy that keeps the prefix asks
    assert kept.json()["links"] == links


START_A_JOB = """async ([url, headers]) => {
    const start = fetch(`${url}/v1/elections`, { method: "POST", body: "Oak > Elm", headers });
    return start.then((answer) => [answer.status, answer.headers.get("Location")], () => "blocked");
}"""


def started_from(browser, site, url, headers):
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(site)
        return page.evaluate(START_A_JOB, [url, headers])


def test_only_an_invited_site_can_call_with_a_key(proxy, browser):
    headers = {"Authorization": f"Bearer {KEY}", "Prefer": "wait=60"}
    status, location = started_from(browser, proxy.invited, proxy.url, headers)
    assert status == 200 and location.startswith("/votes/v1/elections/")
    assert started_from(browser, proxy.invited, proxy.url, {}) == [401, None]
    assert started_from(browser, proxy.stranger, proxy.url, headers) == "blocked"


def test_only_an_invited_site_can_start_a_job_without_keys(proxy, browser, tmp_path):
    with serving(tmp_path, workers=0, cors_origins=f"https://example.org, {proxy.invited}/") as service:
        url = str(service.http.base_url)
        assert started_from(browser, proxy.stranger, url, {}) == "blocked"  # sent with no preflight
        status, location = started_from(browser, proxy.invited, url, {"Prefer": "respond-async"})
        assert status == 202
        assert [job["links"]["self"] for job in service.http.get("/v1/elections").json()["jobs"]] == [
            location
        ]
