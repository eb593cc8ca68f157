"""A table that a job keeps in the store, as Arrow chunks that can be read a few at a time."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from tallytree.jobs.store import CHUNK_BYTES, JobStore
from tallytree.stored_format import FORMAT_VERSION, check_format

_MOST_ROWS_PER_CHUNK = 16_384
_CHUNKS_PER_WRITE = 8
_PACKING = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def keep_rows(jobs: JobStore, job_id: str, name: str, table: pa.Table) -> None:
    step = _MOST_ROWS_PER_CHUNK
    while step > 1 and not _write_chunks(jobs, job_id, name, table, step):
        step //= 2
    jobs.write(job_id, {f"{name}_rows": len(table), f"{name}_step": step, f"{name}_version": FORMAT_VERSION})


def read_rows(jobs: JobStore, job_id: str, name: str, offset: int, limit: int) -> tuple[pa.Table, int] | None:
    """Up to `limit` rows from `offset`, and the number of rows in all. None where it keeps no such table."""
    version, *shape = jobs.read(job_id, [f"{name}_version", f"{name}_rows", f"{name}_step"])
    check_format(int(version or 2))
    if None in shape:
        return None
    total, step = map(int, shape)
    if offset >= max(total, 1):
        return pa.table({}), total
    numbers = range(offset // step, max(min(offset + limit, total) - 1, 0) // step + 1)
    chunks = jobs.read(job_id, [f"{name}:{number}" for number in numbers])
    if None in chunks:
        return None
    table = pa.concat_tables(pa.ipc.open_stream(chunk).read_all() for chunk in chunks)
    return table.slice(offset % step, limit), total


def _write_chunks(jobs: JobStore, job_id: str, name: str, table: pa.Table, step: int) -> bool:
    """False where `step` rows make too large a chunk."""
    chunks = _chunks(name, table, step)
    while some := dict(islice(chunks, _CHUNKS_PER_WRITE)):
        if max(map(len, some.values())) > CHUNK_BYTES:
            return False
        jobs.write(job_id, some)
    return True


def _chunks(name: str, table: pa.Table, step: int) -> Iterator[tuple[str, bytes]]:
    # Each chunk would otherwise repeat a column's whole dictionary.
    plain = pa.schema(
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    )
    for number, start in enumerate(range(0, max(len(table), 1), step)):  # an empty table keeps its columns
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, plain, options=_PACKING) as stream:
            stream.write_table(table.slice(start, step).cast(plain))
        yield f"{name}:{number}", sink.getvalue().to_pybytes()
