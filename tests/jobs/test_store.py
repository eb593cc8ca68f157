"""Records, rows and files."""

import random
import time

import numpy as np
import pyarrow as pa
import pytest

from tallytree.jobs.files import FileStore
from tallytree.jobs.keys import DUE
from tallytree.jobs.matrices import keep_matrix, read_matrix
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec, Progress
from tallytree.jobs.rows import keep_rows, read_rows
from tallytree.limits import MIB


@pytest.fixture
def job_id(context):
    context.submit(spec := JobSpec(kind="election"))
    return spec.id


def finish(context, job_id, result):
    return context.jobs.end(context.jobs.done(job_id, result, {}))


def largest_value(context, job_id):
    return max(map(len, context.redis.hvals(f"tallytree:job:{job_id}")))


def test_a_large_result_comes_back_whole_from_small_chunks(context, job_id):
    result = random.Random(0).randbytes(3 * MIB + 5)
    finish(context, job_id, result)
    assert context.jobs.get(job_id).result == result
    assert largest_value(context, job_id) <= MIB


def test_a_job_that_has_ended_does_not_change(context, job_id):
    assert finish(context, job_id, b"1")
    assert not finish(context, job_id, b"2")
    assert not context.jobs.end(context.jobs.failed(job_id, Problem.of(500, "late")))
    assert context.queues.dequeue("cpu", 1) == job_id and not context.queues.take(job_id, "cpu", "late")
    assert context.queues.recover(context.queues.unleased()) == []
    assert not context.redis.keys(f"rq:*{job_id}*")
    assert (context.jobs.get(job_id).status, context.jobs.get(job_id).result) == ("done", b"1")


def test_a_deleted_job_stays_deleted(context, job_id):
    assert context.queues.take(context.queues.dequeue("cpu", 1), "cpu", "one")
    context.delete(job_id)
    assert not context.jobs.advance(job_id, Progress(stage="read", fraction=0.5))
    assert not finish(context, job_id, b"1")
    assert set(context.redis.keys()) == {b"rq:queues", b"tallytree:deleted", b"tallytree:clock"}


def test_the_sweeper_is_left_a_deletion_soon_but_not_while_its_caller_is_at_it(context, job_id):
    before = context.clock.now()
    context.jobs.delete(job_id)
    assert before + 5 < context.redis.zscore(DUE, job_id) < context.clock.now() + 15


def test_a_record_expires_only_once_its_job_has_ended(context, job_id):
    assert context.jobs.expiry(job_id) is None
    finish(context, job_id, b"1")
    assert context.jobs.expiry(job_id).timestamp() == pytest.approx(time.time() + 7 * 24 * 60 * 60, abs=60)


def test_rows_with_long_names_are_paged_from_small_chunks(context, job_id):
    names = [random.Random(number).randbytes(2000).hex() for number in range(1000)]
    keep_rows(context.jobs, job_id, "edges", pa.table({"name": pa.array(names).dictionary_encode()}))
    assert largest_value(context, job_id) <= MIB
    for offset, limit in [(0, 5000), (255, 2), (256, 256), (999, 9)]:
        rows, total = read_rows(context.jobs, job_id, "edges", offset, limit)
        assert (rows["name"].to_pylist(), total) == (names[offset : offset + limit], 1000)


@pytest.mark.parametrize("scheme", ["file", "memory"])
def test_files_on_a_disk_and_elsewhere(tmp_path, scheme):
    files = FileStore(f"{scheme}://{tmp_path}")
    with files.writing("first", "part") as file:
        file.write(b"Ash")
    files.copy("part", "first", "second")
    files.delete("first")
    with files.on_disk("second", "part") as path:
        assert path.read_bytes() == b"Ash"
    with pytest.raises(FileNotFoundError), files.on_disk("first", "part"):
        pass


@pytest.mark.parametrize("size", [2, 100])
def test_a_matrix_comes_back_from_the_record_or_from_its_file(context, job_id, size):
    names, matrix = [f"Björk\n{n}" for n in range(size)], np.tri(size, dtype=int).T
    fields = keep_matrix(context, job_id, "pairwise", names, matrix)
    assert bool(fields) == (size == 2) != bool(context.files.job_ids())
    context.jobs.end(context.jobs.done(job_id, b"1", fields))
    np.testing.assert_equal(read_matrix(context, job_id, "pairwise"), (names, matrix))
