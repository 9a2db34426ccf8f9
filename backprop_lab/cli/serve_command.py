"""`backprop-lab` alone serves the app on this computer, and `serve` hosts it for a class.

A `Room` limits how many tabs are served at once. A `ClassLink` is the port and the secret token in
the students' link, which are saved so that the link still works after a restart.
"""

import ipaddress
import os
import socket
import tempfile
import threading
import webbrowser
from argparse import Namespace
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import psutil
from tornado.netutil import bind_sockets

from ..engine import validation
from ..experiment.course import HOMEWORK, Course, Sheet
from ..formats import course_file
from ..formats.course_file import HOSTED_COURSE_VARIABLE
from ..formats.links import CLASS_TOKEN_VARIABLE, sheet_query
from ..server.class_link import ClassLink, load_link, save_link
from ..server.seats import Room, make_room_for
from ..server.voila_server import run_server
from .published_course import course_to_publish

DEFAULT_PORTS = range(8866, 8916)
LOCAL_SEATS = 50  # This many tabs can be open on one computer.


def open_app(port: int | None, no_browser: bool) -> None:
    room = Room(make_room_for(LOCAL_SEATS))
    sockets = listen("127.0.0.1", port)
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/"
    print(f"backprop_lab is at {address}\nPress Ctrl+C to stop.", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    run_server(sockets, room, token="", local=True)


def serve_class(arguments: Namespace, port: int | None) -> None:
    host, students, scenes = arguments.host, arguments.students, arguments.scenes
    token, no_token, new_link = arguments.token, arguments.no_token, arguments.new_link
    if new_link and (token or no_token):
        raise ValueError("--new-link picks a token, so it cannot go with --token or --no-token.")
    course = course_to_publish(scenes) if scenes else Course()
    room = Room(make_room_for(validation.whole_number(students, "number of students", 1)))

    if port and (token or no_token):  # The options give the whole link, so nothing is saved.
        link = ClassLink()
        sockets = listen(host, port)
    else:
        link = ClassLink() if new_link else load_link()
        sockets = listen_for_link(host, port, link)
        save_link(link)
    token = "" if no_token else token or link.token

    bound_host, bound_port = sockets[0].getsockname()[:2]
    print_links(bound_host, bound_port, token, course)
    if new_link:
        print("The old link no longer works. To keep this one, restart without --new-link.")
    if room.size < students:
        print(f"This system allows too few open files for {students} students.")
    print(f"The room holds {room.size} students. Press Ctrl+C to stop.", flush=True)
    # The class keeps the processors busy, so joblib's worker processes would only use memory.
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
    os.environ[CLASS_TOKEN_VARIABLE] = token
    with tempfile.TemporaryDirectory() as scratch:
        if scenes:  # A copy is hosted, so that the teacher can go on editing the file.
            copy = Path(scratch, "course.json")
            os.environ[HOSTED_COURSE_VARIABLE] = str(copy)
            copy.write_text(course_file.to_text(course), "utf-8")
        is_local = not token and ipaddress.ip_address(bound_host).is_loopback
        run_server(sockets, room, token, local=is_local)


def listen(host: str, port: int | None) -> list[socket.socket]:
    """Listen on the given port, or else on the first default port that is free."""
    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            return bind_sockets(candidate, host)
        except OSError as error:
            reason = error.strerror
    raise ValueError(f"Cannot listen on {host}, port {candidate}: {reason}. Try another --port.")


def listen_for_link(host: str, port: int | None, link: ClassLink) -> list[socket.socket]:
    """Prefer the port of the saved link, so that it still works. A new link saves its port."""
    if port:
        return listen(host, port)
    if link.port is None:
        sockets = listen(host, port)
        link.port = sockets[0].getsockname()[1]
        return sockets
    with suppress(OSError):
        return bind_sockets(link.port, host)
    print(f"Port {link.port} is taken, so the link differs from last time's.")
    return listen(host, port)


def print_links(bound_host: str, port: int, token: str, course: Course) -> None:
    addresses = [bound_host]
    if ipaddress.ip_address(bound_host).is_unspecified:  # The server listens on every interface.
        entries = chain(*psutil.net_if_addrs().values())
        ipv4 = [entry.address for entry in entries if entry.family == socket.AF_INET]
        addresses = [address for address in ipv4 if not address.startswith("127.")] or ipv4
    if len(addresses) > 1:
        print("Hand out this link (the one on your students' network):")
    else:
        print("Hand out this link:")
    query = f"?token={quote(token)}" if token else ""
    for address in addresses:
        host = f"[{address}]" if ":" in address else address  # IPv6 needs brackets.
        print(f"  http://{host}:{port}/{query}")
    prefix = f"http://{host}:{port}/{query}{'&' if token else '?'}"
    for sheet in course.sheets or [Sheet("1", purpose=HOMEWORK)]:  # the standard worksheet
        print(f"Worksheet “{sheet.name}”:")
        for mode in sheet.modes:  # The modes are practice and hand-in.
            print(f"  {mode}: {prefix}{sheet_query(sheet, mode)}")
