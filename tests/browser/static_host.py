"""A web host that only hands out files, under a sub-path, with no special headers."""

import gzip
import mimetypes
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

PREFIX = "/a%20course/lab/"
TYPES = {".mjs": "text/javascript", ".js": "text/javascript", ".wasm": "application/wasm"}


class Host(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder, compress, bytes_a_second):
        super().__init__(("127.0.0.1", 0), Files)
        self.folder, self.bytes_a_second = folder, bytes_a_second
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.up = True
        self.instead = {}  # by the end of a path: other content, or None for none
        self.sent = []  # each path, with the bytes that it took
        self.line_free_at, self.lock = 0.0, threading.Lock()
        self.compressed = {}
        if compress:  # ahead of time, as GitHub Pages does
            files = (f for f in folder.rglob("*") if f.is_file() and f.suffix != ".zip")
            self.compressed = {file: gzip.compress(file.read_bytes(), 6) for file in files}

    def wait_for_the_line(self, size):
        if self.bytes_a_second:
            with self.lock:
                begins = max(self.line_free_at, time.monotonic())
                ends = self.line_free_at = begins + size / self.bytes_a_second
            time.sleep(max(0, ends - time.monotonic()))


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        host, path = self.server, urlsplit(self.path).path
        if not host.up:
            return
        name = unquote(path.removeprefix(PREFIX)) + ("index.html" if path.endswith("/") else "")
        file = host.folder / name
        content = file.read_bytes() if path.startswith(PREFIX) and file.is_file() else None
        for ending, other in host.instead.items():
            if path.endswith(ending):
                content = other
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        if file in host.compressed:
            content = host.compressed[file]
            self.send_header("Content-Encoding", "gzip")
        kind = TYPES.get(file.suffix) or mimetypes.guess_type(file)[0]
        self.send_header("Content-Type", kind or "application/octet-stream")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        host.sent.append((name, len(content)))
        with suppress(ConnectionError):
            for start in range(0, len(content), 1 << 16):
                part = content[start : start + (1 << 16)]
                host.wait_for_the_line(len(part))
                self.wfile.write(part)

    def log_message(self, *_):
        pass


@contextmanager
def static_host(folder, compress=False, bytes_a_second=None):
    with Host(folder, compress, bytes_a_second) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
