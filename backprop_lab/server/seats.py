"""Limits how many tabs use the server at once.

Each open tab of the app has a Seat, with one kernel, and a Room has a fixed number of seats. A tab
gives up its seat when it says goodbye, or when it has been disconnected for a long time.
"""

import asyncio
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

RECONNECT_SECONDS = 75  # A tab that loses its connection keeps its seat for this long.
GOODBYE_SECONDS = 10  # A goodbye is forgotten if the tab stays connected for this long.
RESERVED_SECONDS = 5  # A freed seat waits this long for the same browser, which may be reloading.
MAX_PAGES_LOADING = 3  # If more kernels start at once, they only slow each other down.

# A student needs 13 open files for the kernel and its connection, and 6 while the page loads.
FILES_PER_STUDENT = 20
SPARE_FILES = 56  # The server itself and the kernels that are starting need these.
# Windows limits the sockets that one event loop watches, and not the open files.
WINDOWS_MAX_SOCKETS = 512
WINDOWS_SOCKETS_PER_STUDENT = 12


class Connection(Protocol):
    async def close_if_silent(self) -> None: ...


@dataclass(eq=False)
class Seat:
    browser_id: str
    kernel_id: str | None = None
    loading: bool = True  # The server is still making the tab's page.
    connections: set[Connection] = field(default_factory=set)
    has_connected: bool = False
    last_seen: float = field(default_factory=time.monotonic)
    goodbye_at: float | None = None

    def connect(self, connection: Connection) -> None:
        self.connections.add(connection)
        self.has_connected = True
        self.goodbye_at = None

    def disconnect(self, connection: Connection) -> None:
        self.connections.discard(connection)
        self.last_seen = time.monotonic()
        if self.goodbye_at is not None and self.last_seen - self.goodbye_at > GOODBYE_SECONDS:
            self.goodbye_at = None

    def finish_loading(self) -> None:
        self.loading = False
        self.last_seen = time.monotonic()

    def say_goodbye(self) -> None:
        """Records that the tab is leaving. The tab keeps its seat until it disconnects."""
        self.goodbye_at = time.monotonic()

    def is_given_up(self) -> bool:
        if self.connections:  # A student who is only reading keeps the seat.
            return False
        if self.goodbye_at is not None:
            return True
        return not self.loading and time.monotonic() - self.last_seen > RECONNECT_SECONDS

    def is_reserved(self) -> bool:
        return self.goodbye_at is not None and time.monotonic() - self.goodbye_at < RESERVED_SECONDS


class Room:
    def __init__(self, size: int) -> None:
        self.size = size
        self.seats: list[Seat] = []
        self.reserved: list[Seat] = []  # These seats were given up a moment ago.
        self.leaving: list[Seat] = []  # These seats were given up, but their kernels still run.
        self.loading_limit = asyncio.Semaphore(MAX_PAGES_LOADING)
        self.launch_lock = asyncio.Lock()

    def free_given_up_seats(self) -> None:
        given_up = [seat for seat in self.seats if seat.is_given_up()]
        self.seats = [seat for seat in self.seats if seat not in given_up]
        self.reserved = [seat for seat in self.reserved + given_up if seat.is_reserved()]
        self.leaving += given_up

    def has_seat_for(self, browser_id: str) -> bool:
        self.free_given_up_seats()
        reserved_for_others = [seat for seat in self.reserved if seat.browser_id != browser_id]
        return len(self.seats) + len(reserved_for_others) < self.size

    def take_seat(self, browser_id: str) -> Seat | None:
        if not self.has_seat_for(browser_id):
            return None
        own_reservations = [seat for seat in self.reserved if seat.browser_id == browser_id]
        if own_reservations:
            self.reserved.remove(own_reservations[0])
        seat = Seat(browser_id)
        self.seats.append(seat)
        return seat

    def seat_of(self, kernel_id: str) -> Seat | None:
        self.free_given_up_seats()
        return next((seat for seat in self.seats if seat.kernel_id == kernel_id), None)

    async def call_roll(self, browser_id: str, live_kernel_ids: list[str]) -> None:
        """Says goodbye for each tab of one browser that is neither listed nor connected."""
        # A tab that has never connected is still loading, and may be too busy to answer.
        own = [seat for seat in self.seats if seat.browser_id == browser_id and seat.has_connected]
        absent = [seat for seat in own if seat.kernel_id not in live_kernel_ids]
        connections = [connection for seat in absent for connection in seat.connections]
        await asyncio.gather(*(connection.close_if_silent() for connection in connections))
        for seat in absent:
            if not seat.connections:
                seat.say_goodbye()

    async def stop_unused_kernels(self, kernels: AsyncMappingKernelManager) -> None:
        self.free_given_up_seats()
        # Voilà leaks sockets if a kernel stops while its page is still being made.
        loaded = [seat for seat in self.leaving if not seat.loading]
        self.leaving = [seat for seat in self.leaving if seat.loading]
        kernel_ids = [seat.kernel_id for seat in loaded if seat.kernel_id is not None]
        await asyncio.gather(
            *(kernels.shutdown_kernel(kernel_id, now=True) for kernel_id in kernel_ids),
            return_exceptions=True,  # A kernel may have died already.
        )


def make_room_for(students: int) -> int:
    """Raises the system's limit on open files if it can, and returns how many students fit."""
    if sys.platform == "win32":
        return min(students, (WINDOWS_MAX_SOCKETS - SPARE_FILES) // WINDOWS_SOCKETS_PER_STUDENT)
    import resource  # Windows does not have this module.

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return students
    # The factor of two leaves files for the students who wait outside a full room.
    wanted = 2 * (SPARE_FILES + students * FILES_PER_STUDENT)
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    while wanted > limit:
        with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
            limit = wanted
        wanted //= 2
    capacity = (limit - SPARE_FILES) // FILES_PER_STUDENT
    if capacity < 1:
        raise ValueError(f"Only {limit} files may be open, which is too few. Raise `ulimit -n`.")
    return min(students, capacity)
