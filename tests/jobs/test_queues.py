from concurrent.futures import ThreadPoolExecutor

import pytest

from tallytree.jobs.context import Context
from tallytree.jobs.queues import choose_queue
from tallytree.jobs.record import JobSpec
from tallytree_workers.recovery import Recovery

SMALL, LARGE = 1000, 10**9


@pytest.mark.parametrize(
    ("backend", "size", "live_queues", "queue"),
    [
        ("auto", SMALL, "quick cpu gpu", "quick"),
        ("auto", SMALL, "cpu", "cpu"),
        ("auto", LARGE, "quick cpu gpu", "gpu"),
        ("auto", LARGE, "quick", "cpu"),
        ("cpu", LARGE, "quick cpu gpu", "cpu"),
        ("cpu", LARGE, "quick gpu", "gpu"),
        ("cuda", SMALL, "quick cpu", "gpu"),
    ],
)
def test_choice_of_queue(backend, size, live_queues, queue):
    assert (
        choose_queue(JobSpec(kind="election", backend=backend, upload_bytes=size), live_queues.split())
        == queue
    )


def running_job(context, worker):
    context.submit(spec := JobSpec(kind="election"))
    assert context.queues.dequeue("cpu", 1) == spec.id and context.queues.take(spec.id, "cpu", worker)
    return spec.id


def test_an_entry_without_its_lease_is_recovered_once_and_its_old_worker_has_no_more_say(context):
    queues = context.queues
    _, lost = running_job(context, "alive"), running_job(context, "paused")
    context.submit(waiting := JobSpec(kind="election"))
    context.redis.delete(f"tallytree:lease:{lost}")
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: queues.recover(queues.unleased()), range(8))) == [[]] * 7 + [[lost]]
    assert queues["cpu"].job_ids == [lost, waiting.id] and context.jobs.get(lost).status == "queued"
    assert not queues.take(lost, "cpu", "paused")

    assert queues.dequeue("cpu", 1) == lost and queues.take(lost, "cpu", "next")
    assert not queues.take(lost, "cpu", "paused") and not queues.renew(lost, "cpu", "paused")
    queues.requeue(lost, "cpu", "paused", "cpu", lost_try=True)
    assert not queues.end(lost, "cpu", "paused", context.jobs.done(lost, b"1", {}))
    assert queues.renew(lost, "cpu", "next") and queues["cpu"].job_ids == [waiting.id]


def test_a_lease_that_ran_out_while_the_store_hung_is_given_time(context, monkeypatch):
    job_id, exists, waits = running_job(context, "alive"), context.redis.exists, []
    monkeypatch.setattr("tallytree_workers.recovery.monotonic", lambda: sum(waits))
    recovery = Recovery(context)

    def status_after(seconds):
        for _ in range(4 * seconds):
            waits.append(0.25)
            recovery.run()
        return context.jobs.get(job_id).status

    def hanging_once(key):
        if context.redis.delete(f"tallytree:lease:{job_id}"):
            waits.append(4)
        return exists(key)

    assert status_after(2) == "running"
    monkeypatch.setattr(context.redis, "exists", hanging_once)
    assert (status_after(1), status_after(1)) == ("running", "queued")


def test_rq_reads_what_the_scripts_write(context):
    queue, job_id = context.queues["cpu"], running_job(context, "one")
    entry = queue.fetch_job(job_id)
    assert (entry.get_status(), entry.worker_name) == ("started", "one")
    assert queue.started_job_registry.get_job_ids() == [job_id]
    queue.started_job_registry.cleanup(timestamp=2**40)  # as `rq info` does long after every worker died
    assert queue.failed_job_registry.count == 1
    context.redis.delete(f"tallytree:lease:{job_id}")
    assert context.queues.recover(context.queues.unleased()) == [job_id]
    assert queue.fetch_job(job_id).get_status() == "queued"
    assert queue.failed_job_registry.count == 0
    context.delete(job_id)
    assert not context.redis.keys(f"*{job_id}*")


def test_a_lease_lasts_as_long_as_its_setting(context):
    job_id = running_job(Context(context.settings.model_copy(update={"lease_seconds": 900})), "one")
    assert context.redis.ttl(f"tallytree:lease:{job_id}") == pytest.approx(900, abs=60)
