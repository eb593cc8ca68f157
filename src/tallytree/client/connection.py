"""Requests to the service, tried again where a failure may be transient."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import IO
from urllib.parse import urlencode

import httpx

from tallytree.client.replies import ServiceError, problem_in
from tallytree.errors import InputError, quoted
from tallytree.progress import Listener

# Options as they are sent, in a query or as JSON.
Texts = dict[str, str | list[str]]

PIECE_BYTES = 256 * 1024
_TIMEOUT = httpx.Timeout(120, connect=10)
_TRANSIENT = {408, 429, 503}
_TRANSIENT_AT_A_PROXY = {*_TRANSIENT, 502, 504}
_LONGEST_RETRY_AFTER = 120
_LONGEST_QUERY = 4000  # many proxies refuse a request line of 8 kB
_RETRIES_BEFORE_CONTACT = 2  # an address that has never answered is more likely wrong than restarting


class Connection:
    def __init__(self, url: str, key: str | None, progress: Listener | None, retries: int) -> None:
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("the key must be one line of ASCII", option="key")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._http = httpx.Client(base_url=_address(url), headers=headers, timeout=_TIMEOUT)
        self.report_progress: Listener = progress or (lambda stage, fraction: None)
        self.poll_seconds = 1 if progress else 30  # a wait ends as soon as the job does
        self._retries = retries
        self._reached = False

    def close(self) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        path: str,
        parameters: Texts | None = None,
        headers: Mapping[str, str] | None = None,
        body: Callable[[], Iterator[bytes]] | None = None,
        into: IO[bytes] | None = None,
    ) -> httpx.Response:
        """A success, or the problem of a job that has failed. The content of a 200 goes `into` a file."""
        query = parameters or None  # an empty one would take the place of a link's own
        address = self._http.base_url.copy_with(userinfo=b"")
        for attempt in count():
            pause = min(0.25 * 2.0 ** min(attempt, 6), 10)
            try:
                content = body and body()
                with self._http.stream(method, path, params=query, headers=headers, content=content) as reply:
                    self._reached = True
                    if into and reply.status_code == 200:
                        self._receive(reply, into)
                    else:
                        reply.read()
            except httpx.InvalidURL:
                raise InputError("the options are too long for a request") from None
            except httpx.RequestError as lost:
                failure: Exception = ServiceError(
                    f"cannot reach {address}: {str(lost) or type(lost).__name__}"
                )
                again = self._reached or attempt < _RETRIES_BEFORE_CONTACT
            else:
                problem = problem_in(reply)
                if reply.is_success or (problem and problem.job):
                    return reply
                status = reply.status_code
                strange = f"{address} answered {status} {reply.reason_phrase}; is that the service's address?"
                failure = problem.error() if problem else ServiceError(strange, status)
                if (asked := reply.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, int(asked))
                transient = _TRANSIENT if problem else _TRANSIENT_AT_A_PROXY
                again = status in transient and pause <= _LONGEST_RETRY_AFTER
            if not again or attempt >= self._retries:
                break
            self.report_progress("retry", 0)
            time.sleep(pause)
        raise failure

    def _receive(self, reply: httpx.Response, into: IO[bytes]) -> None:
        into.seek(0)
        into.truncate()
        size = int(reply.headers.get("content-length", 0)) or math.inf
        for piece in reply.iter_bytes(PIECE_BYTES):
            into.write(piece)
            self.report_progress("download", reply.num_bytes_downloaded / size)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
            return address
    raise InputError(f"{quoted(url)} is not a server's address, such as http://localhost:8000")


def fits_an_address(texts: Texts) -> bool:
    return len(urlencode(texts, doseq=True)) <= _LONGEST_QUERY


def texts_of(options: Mapping[str, object]) -> Texts:
    """The options that are set. The service checks the values, so it may know options that are newer."""
    texts: Texts = {}
    for name, given in options.items():
        if isinstance(given, Iterable) and not isinstance(given, str):
            if items := [_text(item) for item in given if item is not None]:
                texts[name] = items
        elif given is not None:
            texts[name] = _text(given)
    return texts


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).encode(errors="replace").decode()
