"""`backprop-lab site`."""

import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ..formats.lesson_file import NOTEBOOKS
from ..site.build import build_site
from .published_course import course_to_publish


class Files(SimpleHTTPRequestHandler):
    # Windows may have registered other types, which a browser would refuse to run.
    extensions_map = {  # noqa: RUF012
        ".js": "text/javascript",
        ".wasm": "application/wasm",
    }

    def log_message(self, format: str, *values: object) -> None:
        """A page asks for hundreds of files."""


class PreviewServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser often hangs up on a file that it no longer wants."""


def make_site(
    folder: str, scenes: str | None, serve: bool, port: int | None, no_browser: bool
) -> None:
    place = Path(folder).expanduser().resolve()
    if scenes and Path(scenes).expanduser().resolve().is_relative_to(place):
        raise ValueError(
            f"{scenes} is inside {folder}, so it would be published whole, exams included. "
            "Keep the course file outside the site's folder."
        )
    course = course_to_publish(scenes) if scenes else None
    build_site(place, sorted(NOTEBOOKS.glob("[0-9]*.ipynb")), course)
    print(f"The site is in {place}. Copy that folder to any web host.", flush=True)
    if not serve:
        return
    with PreviewServer(("127.0.0.1", port or 0), partial(Files, directory=str(place))) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        print(f"The preview is at {address}\nPress Ctrl+C to stop.", flush=True)
        if not no_browser:
            webbrowser.open(address)
        server.serve_forever()
