"""The commands that serve the app: to oneself, or to a class."""

import ipaddress
import os
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from tornado.netutil import bind_sockets

from ..engine import validation
from ..experiment.course import HOMEWORK, Course, Sheet
from ..formats import course_file
from ..formats.course_file import HOSTED
from ..formats.links import CLASS_TOKEN, sheet_query
from ..server.class_link import ClassLink, keep_link, kept_link
from ..server.seats import Room, make_room_for
from ..server.voila_server import run
from .published_course import course_to_publish

USUAL_PORT = 8866


def listening(host: str, port: int | None) -> list[socket.socket]:
    """The port asked for; or, with none asked for, the first free one from 8866."""
    for candidate in range(USUAL_PORT, USUAL_PORT + 50) if port is None else [port]:
        try:
            return bind_sockets(candidate, host)
        except OSError as error:
            reason = error.strerror
    raise ValueError(f"Cannot listen on {host}, port {candidate}: {reason}. Try another --port.")


def listening_as_before(host: str, port: int | None, link: ClassLink) -> list[socket.socket]:
    """Unless a port is named, the link's own comes first. A new link gets the one picked now."""
    if port:
        return listening(host, port)
    if link.port is None:
        sockets = listening(host, port)
        link.port = sockets[0].getsockname()[1]
        return sockets
    with suppress(OSError):
        return bind_sockets(link.port, host)
    print(f"Port {link.port} is taken, so the link differs from last time's.")
    return listening(host, port)


def print_links(bound: str, port: int, token: str, course: Course) -> None:
    names = [bound]
    if ipaddress.ip_address(bound).is_unspecified:
        cards = (card for cards in psutil.net_if_addrs().values() for card in cards)
        found = [card.address for card in cards if card.family == socket.AF_INET]
        names = [name for name in found if not name.startswith("127.")] or found
    if len(names) > 1:
        print("Hand out this link (the one on your students' network):")
    else:
        print("Hand out this link:")
    query = f"?token={quote(token)}" if token else ""
    for name in names:
        host = f"[{name}]" if ":" in name else name
        print(f"  http://{host}:{port}/{query}")
    start = f"http://{host}:{port}/{query}{'&' if token else '?'}"
    for sheet in course.sheets or [Sheet("1", purpose=HOMEWORK)]:
        print(f"Worksheet “{sheet.name}”:")
        for mode in sheet.modes:
            print(f"  {mode}: {start}{sheet_query(sheet, mode)}")


def open_app(port: int | None = None, no_browser: bool = False) -> None:
    room = Room(make_room_for(50))
    sockets = listening("127.0.0.1", port)
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/"
    print(f"backprop_lab is at {address}\nPress Ctrl+C to stop.", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    run(sockets, room, token="", local=True)


def serve_class(
    host: str,
    students: int,
    token: str | None,
    no_token: bool,
    new_link: bool,
    scenes: str | None = None,
    port: int | None = None,
) -> None:
    if new_link and (token or no_token):
        raise ValueError("--new-link picks a token, so it cannot go with --token or --no-token.")
    course = course_to_publish(scenes) if scenes else Course()
    room = Room(make_room_for(validation.whole(students, "number of students", 1)))

    if port and (token or no_token):  # the command itself holds the whole link
        link = ClassLink()
        sockets = listening(host, port)
    else:
        link = ClassLink() if new_link else kept_link()
        sockets = listening_as_before(host, port, link)
        keep_link(link)
    token = "" if no_token else token or link.token

    bound, bound_port = sockets[0].getsockname()[:2]
    print_links(bound, bound_port, token, course)
    if new_link:
        print("The old link no longer works. To keep this one, restart without --new-link.")
    if room.size < students:
        print(f"This system allows too few open files for {students} students.")
    print(f"The room holds {room.size} students. Press Ctrl+C to stop.", flush=True)
    # The class keeps the processors busy, and a helper for each study would only take memory.
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
    os.environ[CLASS_TOKEN] = token
    with tempfile.TemporaryDirectory() as scratch:
        if scenes:  # a copy, so that the teacher can go on editing the file
            os.environ[HOSTED] = str(Path(scratch, "course.json"))
            Path(os.environ[HOSTED]).write_text(course_file.to_text(course), "utf-8")
        run(sockets, room, token, local=not token and ipaddress.ip_address(bound).is_loopback)
