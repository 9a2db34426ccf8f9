"""The plain pages that a student may get in place of the app.

What a tab may ask of the room: to enter, to talk to its kernel, and to leave.

Refusing a link that is too long, before anything tries to read it.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress
from typing import NoReturn
from urllib.parse import unquote_plus

from jinja2 import Environment, PackageLoader
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado.httputil import (
    HTTPConnection,
    HTTPHeaders,
    HTTPMessageDelegate,
    HTTPServerConnectionDelegate,
    RequestStartLine,
    ResponseStartLine,
)
from tornado.web import Application, HTTPError, RequestHandler, authenticated
from tornado.websocket import WebSocketClosedError
from voila.tornado.handler import TornadoVoilaHandler

from ..formats.links import LONGEST
from .seats import Room, Seat

NOTICES = Environment(loader=PackageLoader(__package__, "template"), autoescape=True)


def show_notice(handler: RequestHandler, status: int, name: str, **values: object) -> None:
    handler.set_status(status)
    handler.set_header("Cache-Control", "no-store")
    handler.set_header("Connection", "close")  # those outside must not use up the open files
    handler.finish(NOTICES.get_template(name).render(status_code=status, **values))


BROWSER_COOKIE = "backprop-lab-browser"
# In seconds
LONGEST_START = 90
LONGEST_SILENCE = 3  # after a ping. Even a busy or a frozen tab answers at once.


class InRoom(JupyterHandler):
    @property
    def room(self) -> Room:
        room: Room = self.settings["room"]
        return room

    @property
    def browser(self) -> str:
        """The name that the script in door.html gave this browser, if it has run."""
        return self.get_cookie(BROWSER_COOKIE, "")


class Enter(InRoom, TornadoVoilaHandler):
    seat: Seat | None = None

    def get_login_url(self) -> NoReturn:
        """The link is the only way in, so there is no form to be sent to."""
        raise HTTPError(403)

    def write_error(self, status_code: int, **details: object) -> None:
        show_notice(self, status_code, "error.html")

    @authenticated
    async def get(self, path: str | None = None) -> None:
        if path:
            raise HTTPError(404)
        if "prefetch" in self.request.headers.get("Sec-Purpose", ""):
            raise HTTPError(503)  # the browser asks again if its user really comes
        if not self.browser:
            # Only a script sets the cookie, so curl and link previews get no further than this.
            show_notice(self, 200, "door.html", cookie=BROWSER_COOKIE)
            return
        self.seat = self.room.take_seat(self.browser)
        if self.seat is None:
            show_notice(self, 503, "full.html", size=self.room.size)
            return
        try:
            async with self.room.loading:
                if not self.seat.is_given_up():  # while it waited
                    await self.send_app(self.seat)
        except BaseException:
            self.seat.say_goodbye()
            raise
        finally:
            self.seat.finish_loading()

    async def send_app(self, seat: Seat) -> None:
        page = self.get_generator(path=None)
        self.write(await self.launch_kernel(page, seat))
        try:
            async with asyncio.timeout(LONGEST_START):  # or a hung kernel would block the queue
                async for html in page:
                    self.write(html)
                    self.flush()
        except TimeoutError:
            self.write('<script>showBanner("The lab did not start.")</script>')
            seat.say_goodbye()

    async def launch_kernel(self, page: AsyncIterator[str], seat: Seat) -> str:
        """Voilà launches a kernel before the page's first piece, but does not say which.
        With one launch at a time, it is the one that is new.
        """
        async with self.room.launching:
            before = set(self.kernel_manager.list_kernel_ids())
            try:
                return await anext(page)
            finally:
                new = set(self.kernel_manager.list_kernel_ids()) - before
                seat.kernel_id = next(iter(new), None)

    def on_connection_close(self) -> None:
        """The tab went before it had the whole page, and so cannot say goodbye itself."""
        super().on_connection_close()
        if self.seat is not None and self.seat.loading:
            self.seat.say_goodbye()


class Talk(InRoom, KernelWebsocketHandler):
    """Jupyter's own socket. Voilà's misreads the older of the two wire formats, and in doing so
    eats all the server's memory; it exists only to hide source code, which is no secret here.
    """

    seat: Seat | None = None

    async def open(self, kernel_id: str) -> None:
        self.seat = self.room.seat_of(kernel_id)
        if self.seat is None:
            self.close()
            return
        self.seat.connect(self)
        self.set_nodelay(True)  # or the small messages of a frame wait to be sent together
        await super().open(kernel_id)

    def on_close(self) -> None:
        if self.seat is not None:
            self.seat.disconnect(self)
            super().on_close()

    async def close_if_silent(self) -> None:
        """The connection of a laptop that slept, or changed its network, still looks open."""
        last_pong = self.last_pong
        with suppress(WebSocketClosedError):
            self.ping()
        await asyncio.sleep(LONGEST_SILENCE)
        if self.seat is not None and self in self.seat.connections and self.last_pong == last_pong:
            self.seat.disconnect(self)  # now, since closing waits for an answer too
            self.close()


class FromThePage(InRoom, APIHandler):
    def check_xsrf_cookie(self) -> None:
        """APIHandler refuses other sites by their origin, and no request ends a connected tab."""


class Leave(FromThePage):
    @authenticated
    def post(self, kernel_id: str) -> None:
        seat = self.room.seat_of(kernel_id)
        if seat is not None:
            seat.say_goodbye()
        self.set_status(204)


class CallRoll(FromThePage):
    """The full room's page reports which of its browser's tabs are alive."""

    @authenticated
    async def post(self) -> None:
        await self.room.call_roll(self.browser, self.get_body_arguments("present"))
        await self.finish({"free": self.room.has_seat_for(self.browser)})


REFUSAL_PATH = "/link-too-long"
# Tornado hangs up without a word on a longer request. Browsers send addresses of up to 2 MB.
LONGEST_HEADERS = 3_000_000


def is_too_long(address: str, token: str) -> bool:
    query = address.partition("?")[2]
    if len(query) <= LONGEST:
        return False
    parts = query.split("&")
    for part in parts:
        if unquote_plus(part) == f"token={token}":
            parts.remove(part)
            break
    return len("&".join(parts)) > LONGEST


class Refuse(RequestHandler):
    def get(self) -> None:
        show_notice(self, 414, "too-long.html", longest=LONGEST)


class LengthLimit(HTTPServerConnectionDelegate):
    """Stands in front of the app. A handler would be too late: by then Tornado has parsed the
    query, and has answered one of very many parts with a blank page.
    """

    def __init__(self, app: Application, token: str) -> None:
        self.app = app
        self.token = token

    def start_request(
        self, server_conn: object, request_conn: HTTPConnection
    ) -> HTTPMessageDelegate:
        return LimitedRequest(self.app.start_request(server_conn, request_conn), self.token)


class LimitedRequest(HTTPMessageDelegate):
    """Passes a request on as it is, or with the refusal's path in place of a long address."""

    def __init__(self, request: HTTPMessageDelegate, token: str) -> None:
        self.request = request
        self.token = token

    def headers_received(
        self, start_line: RequestStartLine | ResponseStartLine, headers: HTTPHeaders
    ) -> Awaitable[None] | None:
        if isinstance(start_line, RequestStartLine) and is_too_long(start_line.path, self.token):
            start_line = start_line._replace(path=REFUSAL_PATH)
        return self.request.headers_received(start_line, headers)

    def data_received(self, chunk: bytes) -> Awaitable[None] | None:
        return self.request.data_received(chunk)

    def finish(self) -> None:
        self.request.finish()

    def on_connection_close(self) -> None:
        self.request.on_connection_close()
