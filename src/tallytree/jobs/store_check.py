"""Whether a store can do all that the service needs."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from redis import OutOfMemoryError, Redis, RedisError, ResponseError

from tallytree.jobs.keys import JOB_EVENTS_CHANNEL
from tallytree.jobs.problem import is_disk_fault, logged_fault

# The first with BLMOVE.
LEAST_VERSION = (6, 2)
ACL_RULES = "~tallytree:* ~rq:* resetchannels &tallytree:* +@all -@dangerous +info +bgrewriteaof"

# One of each kind that the service sends. None leaves anything behind.
_COMMANDS = (
    "INFO memory",
    "TIME",
    "EVAL return 0",
    f"PUBLISH {JOB_EVENTS_CHANNEL} none",
    "BLMOVE rq:KEY rq:KEY LEFT RIGHT 0.01",
    "SREM rq:KEY none",
    "HMGET tallytree:KEY none",
    "HDEL tallytree:KEY none",
    "ZREM tallytree:KEY none",
    "SET tallytree:KEY 1 XX",
    "EXPIRE tallytree:KEY 1",
    "UNLINK tallytree:KEY",
)


def ping_fault(redis: Redis) -> RedisError | None:
    """A store that cannot write to its disk fails this too."""
    try:
        redis.ping()
    except RedisError as fault:
        return fault
    return None


def shortcomings(redis: Redis) -> Iterator[str]:
    """What an administrator must mend. A store that is only full has none."""
    with suppress(ResponseError):
        server: Any = redis.info("server")
        if tuple(map(int, str(version := server["redis_version"]).split(".")[:2])) < LEAST_VERSION:
            yield f"the store is Redis {version}, and tallytree needs Valkey, or Redis 6.2 or later"
            return
    for command, error in _refused(redis):
        if not (isinstance(error, OutOfMemoryError) or is_disk_fault(error)):
            yield f"{command}: {logged_fault(error)}; its user needs {ACL_RULES}"


def _refused(redis: Redis) -> Iterator[tuple[str, ResponseError]]:
    key = f"check:{secrets.token_hex(8)}"
    for command in _COMMANDS:
        try:
            redis.execute_command(*command.replace("KEY", key).split())  # type: ignore[no-untyped-call]
        except ResponseError as error:
            yield command.split()[0], error
    try:
        with redis.pubsub() as subscription:
            subscription.subscribe(JOB_EVENTS_CHANNEL)
            subscription.get_message(timeout=2)
    except ResponseError as error:
        yield "SUBSCRIBE", error
    try:
        redis.transaction(lambda pipeline: pipeline.multi(), f"rq:{key}")
    except ResponseError as error:
        yield "MULTI", error
