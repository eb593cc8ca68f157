import pytest

from tallytree.jobs.context import Context
from tallytree.jobs.queues import choose_queue
from tallytree.jobs.record import JobSpec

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


def test_an_abandoned_entry_is_requeued_once_and_a_leased_one_is_not(context):
    queues = context.queues
    held, lost, waiting = specs = [JobSpec(kind="election") for _ in range(3)]
    for spec in specs:
        context.submit(spec)
    for _ in (held, lost):
        queues["cpu"].lmove(context.redis, queues["cpu"].key, None)
    queues.lease(held.id)
    assert queues.abandoned() == {(lost.id, "cpu")}
    for _ in range(2):
        queues.requeue(lost.id, "cpu", to="cpu")
    assert queues["cpu"].job_ids == [lost.id, waiting.id]


def test_a_lease_lasts_as_long_as_its_setting(context):
    Context(context.settings.model_copy(update={"lease_seconds": 900})).queues.lease("job")
    assert context.redis.ttl("tallytree:lease:job") == pytest.approx(900, abs=60)
