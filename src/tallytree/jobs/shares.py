"""The secrets of shared links. The store holds only a hash of each."""

import hashlib
import secrets
from typing import Any

from redis import Redis

from tallytree.jobs.keys import job_key

MOST_LINKS = 1000  # of one job

_LINK = "tallytree:link:"  # and the hash; it holds the job's id
_ADD = f"""
if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('SCARD', KEYS[2]) >= {MOST_LINKS} then return false end
redis.call('SADD', KEYS[2], ARGV[2])
return redis.call('SET', '{_LINK}' .. ARGV[2], ARGV[1])
"""
_WITHDRAW = f"""
for _, hash in ipairs(redis.call('SMEMBERS', KEYS[1])) do redis.call('DEL', '{_LINK}' .. hash) end
redis.call('DEL', KEYS[1])
"""


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _hashes_key(job_id: str) -> str:
    return f"tallytree:links:{job_id}"


class Shares:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, job_id: str) -> str | None:
        """A new link's secret. None where the job is gone, or has as many links as it may."""
        secret = secrets.token_hex(20)
        added = self._redis.eval(_ADD, 2, job_key(job_id), _hashes_key(job_id), job_id, _hash(secret))
        return secret if added else None

    def count(self, job_id: str) -> int:
        return self._redis.scard(_hashes_key(job_id))

    def job_id(self, secret: str) -> str | None:
        found: Any = self._redis.get(_LINK + _hash(secret))
        return found.decode() if found else None

    def withdraw(self, job_id: str) -> None:
        """All the job's links."""
        self._redis.eval(_WITHDRAW, 1, _hashes_key(job_id))
