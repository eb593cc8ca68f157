"""Makes a request's method and path those that the routes are declared with."""

from starlette.types import ASGIApp, Receive, Scope, Send


class AsDeclared:
    """HEAD is answered as GET, and the server leaves out the body.

    The path gets the prefix that a proxy stripped.
    """

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app, self._root = app, root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path, method = scope["path"], scope["method"]
            scope = {
                **scope,
                "method": "GET" if method == "HEAD" else method,
                "root_path": self._root,
                "path": path if path.startswith(f"{self._root}/") else self._root + path,
            }
        await self._app(scope, receive, send)
