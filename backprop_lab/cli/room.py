"""One kernel for each open tab: how many there may be, and when one is let go."""

import asyncio
import time
from typing import Any

from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado.web import authenticated
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

GRACE = 75  # seconds for which a kernel waits for a lost connection to come back

FULL = """<!doctype html><html lang="en"><meta charset="utf-8"><title>The room is full</title>
<meta http-equiv="refresh" content="15"><link rel="icon" href="data:,">
<body style="font:18px system-ui;text-align:center;margin-top:30vh"><main>
<h1>The room is full</h1><p>All {seats} places are taken. Close any spare tabs of the lab.</p>
<p>This page tries again every 15 seconds.</p></main>"""


class Room:
    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.queueing = 0
        self.door = asyncio.Semaphore(3)  # more kernels starting at once only slow each other
        self.last_seen: dict[str, float] = {}
        self.leaving: set[str] = set()

    def guard(self, handlers: list[Any]) -> list[Any]:
        """Voilà's routes, with ours in place of three of them."""
        ours = {
            TornadoVoilaHandler: Enter,
            VoilaKernelWebsocketHandler: Talk,
            VoilaShutdownKernelHandler: Leave,
        }
        Enter.room = Leave.room = self
        return [(route, ours.get(handler, handler), *rest) for route, handler, *rest in handlers]

    async def tidy(self, kernels: Any) -> None:
        """An open connection keeps a kernel, however long its student only reads."""
        now, ids = time.monotonic(), kernels.list_kernel_ids()
        connected = {k for k in ids if kernels.kernel_model(k)["connections"]}
        self.last_seen = {k: now if k in connected else self.last_seen.get(k, now) for k in ids}
        self.leaving &= set(ids)
        gone = [
            k
            for k in ids
            if k not in connected and (k in self.leaving or now - self.last_seen[k] > GRACE)
        ]
        await asyncio.gather(
            *(kernels.shutdown_kernel(k, now=True) for k in gone), return_exceptions=True
        )


class Enter(TornadoVoilaHandler):
    room: Room

    @authenticated
    async def get(self, path: str | None = None) -> None:
        room = self.room
        if path:
            self.set_status(404)
            return self.finish("There is no such page.")
        # Someone who reloads has just said that they are leaving, and so has freed a seat.
        seated = set(self.kernel_manager.list_kernel_ids()) - room.leaving
        if len(seated) + room.queueing >= room.seats:
            self.set_status(503)
            return self.finish(FULL.format(seats=room.seats))
        room.queueing += 1
        async with room.door:
            page = self.get_generator(path=None)
            try:
                start = await anext(page)  # by now the kernel is on the list, and counts there
            finally:
                room.queueing -= 1
            self.write(start)
            async for html in page:
                self.write(html)
                self.flush()
        return None


class Talk(KernelWebsocketHandler):
    """Jupyter's own socket. Voilà's misreads the older of the two wire formats, and in doing so
    eats all the server's memory; it exists only to hide source code, which is no secret here.
    """

    async def open(self, kernel_id: str) -> None:
        self.set_nodelay(True)  # or the small messages of a frame wait to be sent together
        await super().open(kernel_id)


class Leave(VoilaShutdownKernelHandler):
    """The page says goodbye. The kernel goes once the connection does: the user may yet stay."""

    room: Room

    def check_xsrf_cookie(self) -> None:
        """Voilà's page sends none. The kernel's id, known only to its own page, is proof enough."""

    @authenticated
    async def post(self, kernel_id: str) -> None:
        self.room.leaving.add(kernel_id)
        self.set_status(204)
        self.finish()
