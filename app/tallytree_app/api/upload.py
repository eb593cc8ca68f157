"""A request's body, streamed to the file store: as it is, or the `file` field of a form.

With `from_job` there is no file, and the body may hold options.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from http import HTTPStatus
from time import monotonic
from typing import IO, Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from tallytree.errors import InputError, LimitError, quoted
from tallytree.jobs.files import UPLOAD, FileStore
from tallytree.jobs.settings import Settings
from tallytree.limits import MIB, check_limit

# Room for a form's boundaries and headers, which are no part of the file.
_FORM_BYTES = 64 * 1024
_BLOCK_BYTES = 2 * MIB
_MOST_EARNED = 5  # idle times, so that a quick start does not pay for days of dripping
_MOST_OPTION_BYTES = MIB  # enough to name each of 50,000 columns


class Upload:
    """Its size, name and digest are known once it has been saved or skipped."""

    def __init__(self, request: Request, settings: Settings, *, hashed: bool) -> None:
        self._request = request
        self._idle_seconds = settings.upload_idle_seconds
        self._least_rate = settings.least_upload_rate
        self._hash = hashlib.sha256() if hashed else None
        media_type, parameters = parse_options_header(request.headers.get("content-type"))
        is_form = media_type.lower() == b"multipart/form-data" and b"boundary" in parameters
        self._form = _Form(parameters[b"boundary"]) if is_form else None
        self._is_json = media_type.lower() == b"application/json"
        self.num_bytes = 0
        self.stated_bytes = int(request.headers.get("content-length", 0))
        _check_size(self.stated_bytes - (_FORM_BYTES if is_form else 0))

    @property
    def filename(self) -> str | None:
        return self._form.filename if self._form else None

    @property
    def digest(self) -> str:
        return self._hash.hexdigest() if self._hash else ""

    async def options(self) -> dict[str, Any]:
        """The body as a JSON object. A null stands for an option that is not given."""
        cause = "from_job runs an earlier upload again, so send no body, or only options as a JSON object"
        text = bytearray()
        async for piece in self._body():
            text += piece
            if text and not self._is_json:
                raise InputError(cause, option="from_job")
            if len(text) > _MOST_OPTION_BYTES:
                detail = f"the options are longer than {_MOST_OPTION_BYTES:,} bytes"
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        try:
            given = TypeAdapter(dict[str, Any]).validate_json(text or b"{}")
        except ValidationError:
            raise InputError(cause, option="from_job") from None
        return {option: value for option, value in given.items() if value is not None}

    async def skip(self) -> None:
        await self._feed(lambda *_: None)

    async def save(self, files: FileStore, job_id: str) -> None:
        file: IO[bytes] | None = None

        def write(block: bytes, last: bool) -> None:
            nonlocal file  # opened here, so that a small upload costs one visit to a thread
            if not self.num_bytes:
                raise InputError("the file is empty; send it as the body, or as the form field `file`")
            files.make_room(len(block))
            file = file or files.create(job_id, UPLOAD)
            file.write(block)
            if last:
                files.finish(file)
                file = None

        try:
            await self._feed(write)
        finally:
            if file:
                await run_in_threadpool(files.abandon, file)

    async def _feed(self, take: Callable[[bytes, bool], None]) -> None:
        """Hand over the file in blocks. One is written and hashed on other threads while the next arrives."""
        waiting: list[bytes] = []
        busy: list[asyncio.Future[None]] = []
        handed = 0

        async def hand_over(last: bool) -> None:
            nonlocal handed
            await asyncio.gather(*busy)
            block, handed = b"".join(waiting), self.num_bytes
            waiting.clear()
            busy[:] = [asyncio.ensure_future(run_in_threadpool(take, block, last))]
            if self._hash:
                busy.append(asyncio.ensure_future(run_in_threadpool(self._hash.update, block)))

        try:
            async for piece in self._form.file(self._body()) if self._form else self._body():
                self.num_bytes += len(piece)
                _check_size(self.num_bytes)
                waiting.append(piece)
                if self.num_bytes - handed >= _BLOCK_BYTES:
                    await hand_over(last=False)
            await hand_over(last=True)
            await asyncio.gather(*busy)
        finally:
            await asyncio.gather(*busy, return_exceptions=True)

    async def _body(self) -> AsyncIterator[bytes]:
        """Each byte earns the client time, and waiting for the next spends it."""
        stream, idle = self._request.stream(), self._idle_seconds
        earned = float(idle)
        while True:
            asked = monotonic()
            try:
                async with asyncio.timeout(min(idle, earned)):
                    piece = await anext(stream, None)
            except TimeoutError:
                slow = (
                    f"is slower than {self._least_rate:,} bytes a second, which TALLYTREE_LEAST_UPLOAD_RATE "
                    "sets"
                )
                detail = f"the upload {slow if earned < idle else f'sent nothing for {idle} s'}"
                raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, detail, {"Connection": "close"}) from None
            if piece is None:
                return
            earned = min(earned - (monotonic() - asked) + len(piece) / self._least_rate, _MOST_EARNED * idle)
            yield piece


def _check_size(num_bytes: int) -> None:
    try:
        check_limit("max_upload_bytes", num_bytes, "bytes")
    except LimitError as error:
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(error)) from None


class _Form:
    """A multipart form whose one field is `file`."""

    def __init__(self, boundary: bytes) -> None:
        self.filename: str | None = None
        self._boundary = boundary
        self._headers = bytearray()
        self._pieces: list[bytes] = []
        self._has_file = self._whole = False

    async def file(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        try:
            parser = MultipartParser(
                self._boundary,
                {
                    "on_header_begin": lambda: self._headers.extend(b"\n"),
                    "on_header_field": self._on_header_text,
                    "on_header_value": self._on_header_text,
                    "on_headers_finished": self._on_headers,
                    "on_part_data": lambda data, start, end: self._pieces.append(data[start:end]),
                    "on_end": lambda: setattr(self, "_whole", True),
                },
            )
            async for received in body:
                parser.write(received)
                yield b"".join(self._pieces)
                self._pieces.clear()
        except FormParserError as failure:
            raise InputError(f"the multipart form is damaged: {failure}") from None
        if not self._whole:
            raise InputError("the multipart form is cut short: its closing boundary is missing")

    def _on_header_text(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]

    def _on_headers(self) -> None:
        """Each line of `_headers` is a header's name with its value straight after."""
        name = b"content-disposition"
        lines = bytes(self._headers).split(b"\n")
        self._headers.clear()
        value = next((line[len(name) :] for line in lines if line.lower().startswith(name)), b"")
        given = {key: text.decode(errors="replace") for key, text in parse_options_header(value)[1].items()}
        if (field := given.get(b"name", "")) != "file":
            raise InputError(
                f"the form has a field {quoted(field)}; name the file's field `file`, "
                "and give options as query parameters"
            )
        if self._has_file:
            raise InputError("the form has more than one file; send each as a job of its own")
        self._has_file = True
        self.filename = given.get(b"filename") or None
