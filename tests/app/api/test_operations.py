"""Metrics, logs and `tallytree doctor`."""

from collections import Counter

from prometheus_client.parser import text_string_to_metric_families

from tallytree.kernels import cuda
from tests.workers.running import ASYNC, LARGE_ELECTION, run, until


def figures(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return Counter({" ".join([one.name, *sorted(one.labels.values())]): one.value for one in samples})


def test_metrics_count_each_job_once(service):
    http = service.http
    stuck = service.start_stuck_job()
    before = figures(http)
    for content in ("Ash > Elm", "Elm > Ash", "Ash > Ash"):
        done = http.post("/v1/elections", content=content)
    http.delete(done.headers["location"])
    waiting = http.post("/v1/elections", content=LARGE_ELECTION, headers=ASYNC)
    now = figures(http)
    assert now["tallytree_queue_depth cpu"] + now["tallytree_queue_depth gpu"] == 1
    assert (now["tallytree_unfinished_jobs"], now["tallytree_workers quick"]) == (2, 1)
    for path in (waiting.headers["location"], stuck["links"]["self"]):
        http.delete(path)

    added = figures(http) - before
    assert {name: count for name, count in added.items() if name.startswith("tallytree_jobs_total")} == {
        "tallytree_jobs_total cpu done election": 2,
        "tallytree_jobs_total election failed none": 1,
        "tallytree_jobs_total cancelled election none": 2,
    }
    assert added["tallytree_job_duration_seconds_bucket +Inf cpu election"] == 2
    assert added["tallytree_job_duration_seconds_sum cpu election"] > 0
    assert "tallytree_fallbacks_total election" in now


def test_the_log_follows_a_job_by_its_id_and_quotes_no_ballot(service):
    for content, status in [("Zelkova > Ash", "done"), ("Zelkova > Zelkova", "failed")]:
        answer = service.http.post("/v1/elections", files={"file": ("Zelkova.txt", content)})
        job_id = answer.headers["location"].rpartition("/")[2]
        assert "Zelkova" in answer.text

        def messages(job_id=job_id):
            return {entry["message"] for entry in service.logged() if entry.get("job") == job_id}

        until(lambda status=status: messages() == {"accepted", status})
    assert "Zelkova" not in service.log.read_text()


def test_doctor_says_what_it_found(service):
    found = run("doctor", "--data-dir", service.data_dir)
    assert found.returncode == 0, found
    assert (cuda.obstacle() or cuda.device_name()) in found.stdout
    assert "1 quick" in found.stdout and "can be written" in found.stdout


def test_doctor_names_a_store_that_is_away_but_not_its_password(tmp_path):
    found = run("doctor", "--data-dir", tmp_path, "--redis-url", f"unix://:sesame@{tmp_path}/absent")
    assert found.returncode == 1 and "cannot be reached" in found.stdout
    assert "sesame" not in found.stdout + found.stderr
