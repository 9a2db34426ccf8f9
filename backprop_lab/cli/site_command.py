"""`backprop-lab site` builds the static site, and can then serve a preview of it."""

import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ..formats.lesson_file import NOTEBOOKS
from ..site.build import build_site
from .published_course import course_to_publish


class PreviewHandler(SimpleHTTPRequestHandler):
    # Windows may have registered other MIME types for these, which a browser would refuse to run.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def log_message(self, format: str, *values: object) -> None:
        """Log nothing, because a page asks for hundreds of files."""


class PreviewServer(ThreadingHTTPServer):
    request_queue_size = 128  # A page opens more connections at once than the default of 5.

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore errors, because a browser often cancels a download that it no longer needs."""


def make_site(
    folder: str, scenes: str | None, serve: bool, port: int | None, no_browser: bool
) -> None:
    """Build the site. `scenes` is the path of a course file to publish, if any."""
    site = Path(folder).expanduser().resolve()
    if scenes and Path(scenes).expanduser().resolve().is_relative_to(site):
        raise ValueError(
            f"{scenes} is inside {folder}, so it would be published whole, exams included. "
            "Keep the course file outside the site's folder."
        )
    course = course_to_publish(scenes) if scenes else None
    build_site(site, sorted(NOTEBOOKS.glob("[0-9]*.ipynb")), course)
    print(f"The site is in {site}. Copy that folder to any web host.", flush=True)
    if not serve:
        return
    handler = partial(PreviewHandler, directory=str(site))
    with PreviewServer(("127.0.0.1", port or 0), handler) as server:  # 0 picks a free port.
        address = f"http://127.0.0.1:{server.server_port}/"
        print(f"The preview is at {address}\nPress Ctrl+C to stop.", flush=True)
        if not no_browser:
            webbrowser.open(address)
        server.serve_forever()
