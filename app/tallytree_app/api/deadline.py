"""A deadline for a request's headers, which uvicorn lacks.

Only this module knows its HTTP protocol's parts.
"""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


def protocol_with_deadline(seconds: float) -> type[HttpToolsProtocol]:
    class Protocol(HttpToolsProtocol):
        _deadline: asyncio.TimerHandle | None = None
        _in_body = False

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._set_deadline()

        def connection_lost(self, exc: Exception | None) -> None:
            self._clear_deadline()
            super().connection_lost(exc)

        def on_headers_complete(self) -> None:
            self._in_body = True
            self._clear_deadline()
            super().on_headers_complete()

        def on_message_complete(self) -> None:
            self._in_body = False
            super().on_message_complete()
            self._set_deadline()

        def on_response_complete(self) -> None:
            super().on_response_complete()
            self._set_deadline()

        def _set_deadline(self) -> None:
            """Only between requests. A client may send its whole body before it reads a refusal."""
            self._clear_deadline()
            if not self._in_body and (self.cycle is None or self.cycle.response_complete):
                self._deadline = self.loop.call_later(seconds, self.transport.close)

        def _clear_deadline(self) -> None:
            if self._deadline:
                self._deadline.cancel()

    return Protocol
