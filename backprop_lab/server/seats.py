"""One seat, with one kernel, for each open tab: who has a seat, and when it is given up.

How many students the operating system lets one server hold.
"""

import asyncio
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

# In seconds
GRACE = 75  # for a lost connection to come back
GOODBYE_LASTS = 10  # a tab that is still connected after this has stayed
RESERVED_FOR = 5  # for a browser to take back the seat that it gave up, as it does in a reload


class Connection(Protocol):
    async def close_if_silent(self) -> None: ...


@dataclass(eq=False)
class Seat:
    browser: str
    kernel_id: str | None = None
    loading: bool = True  # its page is still being made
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
        if self.goodbye_at is not None and self.last_seen - self.goodbye_at > GOODBYE_LASTS:
            self.goodbye_at = None

    def finish_loading(self) -> None:
        self.loading = False
        self.last_seen = time.monotonic()

    def say_goodbye(self) -> None:
        """The connection has the last word: a tab that stays connected keeps its seat."""
        self.goodbye_at = time.monotonic()

    def is_given_up(self) -> bool:
        if self.connections:  # however long its student only reads
            return False
        if self.goodbye_at is not None:
            return True
        return not self.loading and time.monotonic() - self.last_seen > GRACE

    def is_reserved(self) -> bool:
        return self.goodbye_at is not None and time.monotonic() - self.goodbye_at < RESERVED_FOR


class Room:
    def __init__(self, size: int) -> None:
        self.size = size
        self.seats: list[Seat] = []
        self.reserved: list[Seat] = []  # given up a moment ago
        self.leaving: list[Seat] = []  # given up, with a kernel that is still to be shut down
        self.loading = asyncio.Semaphore(3)  # more kernels starting at once only slow each other
        self.launching = asyncio.Lock()

    def clear_seats(self) -> None:
        given_up = [seat for seat in self.seats if seat.is_given_up()]
        self.seats = [seat for seat in self.seats if seat not in given_up]
        self.reserved = [seat for seat in self.reserved + given_up if seat.is_reserved()]
        self.leaving += given_up

    def has_seat_for(self, browser: str) -> bool:
        self.clear_seats()
        for_others = [seat for seat in self.reserved if seat.browser != browser]
        return len(self.seats) + len(for_others) < self.size

    def take_seat(self, browser: str) -> Seat | None:
        if not self.has_seat_for(browser):
            return None
        own = [seat for seat in self.reserved if seat.browser == browser]
        if own:
            self.reserved.remove(own[0])
        seat = Seat(browser)
        self.seats.append(seat)
        return seat

    def seat_of(self, kernel_id: str) -> Seat | None:
        self.clear_seats()
        return next((seat for seat in self.seats if seat.kernel_id == kernel_id), None)

    async def call_roll(self, browser: str, present: list[str]) -> None:
        """Says goodbye for the browser's dead tabs. `present` has the kernels of its live ones."""
        absent = [
            seat
            for seat in self.seats
            # A tab that has yet to connect is loading, and may be too busy to answer.
            if seat.browser == browser and seat.has_connected and seat.kernel_id not in present
        ]
        connections = [connection for seat in absent for connection in seat.connections]
        await asyncio.gather(*(connection.close_if_silent() for connection in connections))
        for seat in absent:
            if not seat.connections:
                seat.say_goodbye()

    async def tidy(self, kernels: AsyncMappingKernelManager) -> None:
        self.clear_seats()
        # Voilà leaks its sockets if a kernel goes while it is making the page.
        done = [seat for seat in self.leaving if not seat.loading]
        self.leaving = [seat for seat in self.leaving if seat.loading]
        kernel_ids = [seat.kernel_id for seat in done if seat.kernel_id is not None]
        await asyncio.gather(
            *(kernels.shutdown_kernel(kernel_id, now=True) for kernel_id in kernel_ids),
            return_exceptions=True,  # a kernel may have died by itself
        )


# A student costs 13 open files for the kernel and its connection, and 6 while the page loads.
FILES_FOR_A_STUDENT = 20
SPARE_FILES = 56  # for the server itself, and for the kernels that are starting

# On Windows the limit is on the sockets that one event loop watches, which are fewer.
WINDOWS_SOCKETS = 512
SOCKETS_FOR_A_STUDENT = 12


def make_room_for(students: int) -> int:
    """Raises the limit on open files as far as it may, and returns how many of them fit."""
    if sys.platform == "win32":
        return min(students, (WINDOWS_SOCKETS - SPARE_FILES) // SOCKETS_FOR_A_STUDENT)
    import resource  # Windows has none

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return students
    # Twice the need leaves some over for those who wait outside a full room.
    wanted = 2 * (SPARE_FILES + students * FILES_FOR_A_STUDENT)
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    while wanted > limit:
        with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
            limit = wanted
        wanted //= 2
    fit = (limit - SPARE_FILES) // FILES_FOR_A_STUDENT
    if fit < 1:
        raise ValueError(f"Only {limit} files may be open, which is too few. Raise `ulimit -n`.")
    return min(students, fit)
