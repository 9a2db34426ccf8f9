"""Answers a tab's requests: for the app's page, for a connection to its kernel, and to leave.

A request that cannot get the app gets a plain page from `template/`, such as "The room is full".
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

from ..formats.links import LONGEST_QUERY
from .seats import Room, Seat

NOTICES = Environment(loader=PackageLoader(__package__, "template"), autoescape=True)
BROWSER_COOKIE = "backprop-lab-browser"
LONG_LINK_PATH = "/link-too-long"
START_TIMEOUT_SECONDS = 90  # Without a timeout, a hung kernel would block the pages behind it.
PING_TIMEOUT_SECONDS = 3  # Even a busy or frozen tab answers a ping at once.


def show_notice(handler: RequestHandler, status: int, name: str, **values: object) -> None:
    handler.set_status(status)
    handler.set_header("Cache-Control", "no-store")
    handler.set_header("Connection", "close")  # Waiting tabs must not use up the open files.
    handler.finish(NOTICES.get_template(name).render(status_code=status, **values))


class RoomHandler(JupyterHandler):
    @property
    def room(self) -> Room:
        room: Room = self.settings["room"]
        return room

    @property
    def browser_id(self) -> str:
        """The id that the script in door.html gave this browser, or "" before that script runs."""
        return self.get_cookie(BROWSER_COOKIE, "")


class AppPageHandler(RoomHandler, TornadoVoilaHandler):
    """Gives a new tab a seat, starts its kernel, and sends it the app's page."""

    seat: Seat | None = None

    def get_login_url(self) -> NoReturn:
        """Refuses the request, since the class's link is the only way to log in."""
        raise HTTPError(403)

    def write_error(self, status_code: int, **details: object) -> None:
        show_notice(self, status_code, "error.html")

    @authenticated
    async def get(self, path: str | None = None) -> None:
        if path:
            raise HTTPError(404)
        if "prefetch" in self.request.headers.get("Sec-Purpose", ""):
            raise HTTPError(503)  # The browser asks again if the user really opens the page.
        if not self.browser_id:
            # Only a script sets the cookie, so curl and link previews get no further than this.
            show_notice(self, 200, "door.html", cookie=BROWSER_COOKIE)
            return
        self.seat = self.room.take_seat(self.browser_id)
        if self.seat is None:
            show_notice(self, 503, "full.html", size=self.room.size)
            return
        try:
            async with self.room.loading_limit:
                if not self.seat.is_given_up():  # The tab may have closed while it waited.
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
            async with asyncio.timeout(START_TIMEOUT_SECONDS):
                async for html in page:
                    self.write(html)
                    self.flush()
        except TimeoutError:
            self.write('<script>showBanner("The lab did not start.")</script>')
            seat.say_goodbye()

    async def launch_kernel(self, page: AsyncIterator[str], seat: Seat) -> str:
        """Returns the page's first piece, and records the id of the kernel that Voilà launched."""
        # Voilà does not report that id. With one launch at a time, it is the only new one.
        async with self.room.launch_lock:
            before = set(self.kernel_manager.list_kernel_ids())
            try:
                return await anext(page)
            finally:
                new = set(self.kernel_manager.list_kernel_ids()) - before
                seat.kernel_id = next(iter(new), None)

    def on_connection_close(self) -> None:
        """Says goodbye for a tab that closed before it had the page's script to do so itself."""
        super().on_connection_close()
        if self.seat is not None and self.seat.loading:
            self.seat.say_goodbye()


class KernelSocketHandler(RoomHandler, KernelWebsocketHandler):
    """Connects a tab to its kernel through Jupyter's own WebSocket handler.

    Voilà's handler misreads the older of the two wire formats, and then uses up all the server's
    memory. That handler exists only to hide source code, which is no secret here.
    """

    seat: Seat | None = None

    async def open(self, kernel_id: str) -> None:
        self.seat = self.room.seat_of(kernel_id)
        if self.seat is None:
            self.close()
            return
        self.seat.connect(self)
        self.set_nodelay(True)  # Otherwise TCP holds small messages back to send them together.
        await super().open(kernel_id)

    def on_close(self) -> None:
        if self.seat is not None:
            self.seat.disconnect(self)
            super().on_close()

    async def close_if_silent(self) -> None:
        """Tests the connection with a ping, because that of a sleeping laptop still looks open."""
        last_pong = self.last_pong
        with suppress(WebSocketClosedError):
            self.ping()
        await asyncio.sleep(PING_TIMEOUT_SECONDS)
        if self.seat is not None and self in self.seat.connections and self.last_pong == last_pong:
            self.seat.disconnect(self)  # close() would first wait for the tab to answer.
            self.close()


class RoomAPIHandler(RoomHandler, APIHandler):
    def check_xsrf_cookie(self) -> None:
        """Skips this check, because APIHandler already refuses other sites by their origin.

        Besides, none of these requests can end the session of a tab that is still connected.
        """


class GoodbyeHandler(RoomAPIHandler):
    """Receives the message that tab.js sends when a tab closes."""

    @authenticated
    def post(self, kernel_id: str) -> None:
        seat = self.room.seat_of(kernel_id)
        if seat is not None:
            seat.say_goodbye()
        self.set_status(204)


class RollCallHandler(RoomAPIHandler):
    """Receives a browser's list of live tabs from full.html, and frees the seats of the rest."""

    @authenticated
    async def post(self) -> None:
        await self.room.call_roll(self.browser_id, self.get_body_arguments("present"))
        await self.finish({"free": self.room.has_seat_for(self.browser_id)})


def is_too_long(address: str, token: str) -> bool:
    """Measures the address's query, not counting the class's token."""
    query = address.partition("?")[2]
    if len(query) <= LONGEST_QUERY:
        return False
    parts = query.split("&")
    for part in parts:
        if unquote_plus(part) == f"token={token}":
            parts.remove(part)
            break
    return len("&".join(parts)) > LONGEST_QUERY


class LongLinkHandler(RequestHandler):
    def get(self) -> None:
        show_notice(self, 414, "too-long.html", longest=LONGEST_QUERY)


class LinkLengthLimit(HTTPServerConnectionDelegate):
    """Checks the length of each address before Tornado parses it.

    A handler would be too late, since Tornado answers a query of very many parts with a blank page.
    """

    def __init__(self, app: Application, token: str) -> None:
        self.app = app
        self.token = token

    def start_request(
        self, server_conn: object, request_conn: HTTPConnection
    ) -> HTTPMessageDelegate:
        return LimitedRequest(self.app.start_request(server_conn, request_conn), self.token)


class LimitedRequest(HTTPMessageDelegate):
    """Passes a request on, replacing its address with LONG_LINK_PATH if that is too long."""

    def __init__(self, request: HTTPMessageDelegate, token: str) -> None:
        self.request = request
        self.token = token

    def headers_received(
        self, start_line: RequestStartLine | ResponseStartLine, headers: HTTPHeaders
    ) -> Awaitable[None] | None:
        if isinstance(start_line, RequestStartLine) and is_too_long(start_line.path, self.token):
            start_line = start_line._replace(path=LONG_LINK_PATH)
        return self.request.headers_received(start_line, headers)

    def data_received(self, chunk: bytes) -> Awaitable[None] | None:
        return self.request.data_received(chunk)

    def finish(self) -> None:
        self.request.finish()

    def on_connection_close(self) -> None:
        self.request.on_connection_close()
