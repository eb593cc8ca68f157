"""What the service has acknowledged outlasts a power cut, is served whole or not at all, and is private."""

import os
import signal
import stat

from tests.workers.disks import Machine
from tests.workers.running import ASYNC, PATIENT, WIDE, children, problem, serving

ROADS = "source,target,weight\n" + "".join(f"v{n},v{n + 1},{n}\n" for n in range(30))


def done(http, kind, content):
    return http.post(f"/v1/{kind}", content=content, headers=PATIENT).json()["links"]


def test_a_power_cut_loses_nothing_that_was_acknowledged(tmp_path):
    with Machine(tmp_path, 64, max_stored_edge_bytes=0) as machine:
        http = machine.http
        wide, tree, deleted = (
            done(http, *job) for job in [("elections", WIDE), ("spanning-trees", ROADS), ("elections", "a>b")]
        )
        links = [wide["self"], wide["pairwise"], wide["report.html"], tree["edges"], tree["tree.csv"]]
        before = [http.get(link).content for link in links]
        machine.cut_power()
        assert [http.get(link).content for link in links] == before

        for worker in machine.service.context.worker_registry.live():
            for engine in children(worker.pid):
                os.kill(engine, signal.SIGSTOP)
        sent = [{"content": f"t{n} > Ash"} for n in range(10)]
        sent.append({"params": {"from_job": wide["self"].rpartition("/")[2]}})
        accepted = [http.post("/v1/elections", headers=ASYNC, **request) for request in sent]
        assert {answer.status_code for answer in accepted} == {202}
        assert http.delete(deleted["self"]).status_code == 204
        machine.cut_power()
        jobs = [http.get(answer.headers["location"], headers=PATIENT).json() for answer in accepted]
        assert [job["result"]["winners"] for job in jobs] == [[f"t{n % 10}"] for n in range(11)]
        assert not machine.service.traces(deleted["self"].rpartition("/")[2])


def test_a_file_that_is_cut_short_is_made_again_or_refused(tmp_path):
    with serving(tmp_path, max_stored_edge_bytes=0) as service:
        http = service.http
        wide, tree = done(http, "elections", WIDE), done(http, "spanning-trees", ROADS)
        download = http.get(tree["tree.csv"]).content
        for size in (0, len(download) - 1):
            os.truncate(*tmp_path.glob("files/*/answer"), size)
            assert http.get(tree["tree.csv"]).content == download

        for name, direct, by_a_worker in [
            ("forest", tree["edges"], tree["tree.json"]),
            ("pairwise", wide["pairwise"], wide["pairwise.csv"]),
        ]:
            [path] = tmp_path.glob(f"files/*/{name}")
            whole = path.stat().st_size
            for size in [whole - 1, *range(whole - 8, 0, -8 if name == "forest" else -200), 0]:
                os.truncate(path, size)
                assert "not whole" in problem(http.get(direct), 503)["detail"]
            assert "not whole" in problem(http.get(by_a_worker), 503)["detail"]


def test_every_stored_file_is_private_whatever_its_folder(tmp_path):
    for name in ("open", "store"):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o755)
    wrapper = ["sh", "-c", 'umask 0 && exec "$@"', "sh"]
    with serving(tmp_path, wrapper=wrapper, files_url=tmp_path / "open") as service:
        service.http.get(done(service.http, "spanning-trees", ROADS)["tree.csv"])
        job_id = done(service.http, "elections", WIDE)["self"].rpartition("/")[2]
        service.http.post("/v1/elections", params={"from_job": job_id})
        stored = [*tmp_path.glob("open/**/*"), *tmp_path.glob("store/**/*")]
        assert {"upload", "forest", "pairwise", "answer", "appendonlydir"} <= {path.name for path in stored}
        assert {stat.S_IMODE(path.stat().st_mode) for path in stored} == {0o600, 0o700}
