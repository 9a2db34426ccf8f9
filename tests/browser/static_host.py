"""Web hosts that only hand out files, under a sub-path: one that can misbehave, and nginx."""

import gzip
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

from driving import free_port

PREFIX = "/a%20course/lab/"
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
TYPES |= {".svg": "image/svg+xml", ".wasm": "application/wasm"}


class Host(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder, compress, bytes_a_second):
        super().__init__(("127.0.0.1", 0), Files)
        self.folder, self.bytes_a_second = folder, bytes_a_second
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.up = True
        self.instead = {}  # by the end of a path: other content, or None for none
        # By the end of a path. "cut" drops the connection half-way; "truncated" sends half as if
        # it were all, and lets the browser keep it; "silent" never answers.
        self.faults = {}
        self.types, self.closing = dict(TYPES), threading.Event()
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
        fault = next((kind for end, kind in host.faults.items() if path.endswith(end)), None)
        if fault == "silent":
            host.closing.wait(300)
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
        self.send_header("Content-Type", host.types.get(file.suffix, "application/octet-stream"))
        whole = len(content)
        if fault:
            content = content[: whole // 2]
        if fault == "truncated":
            self.send_header("Cache-Control", "max-age=600")
        self.send_header("Content-Length", str(whole if fault == "cut" else len(content)))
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
            host.closing.set()
            host.shutdown()


@contextmanager
def stock_nginx(program, folder):
    """Debian's own configuration, with only the port, the folder and the files' places changed."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)  # under root, its workers are another user
        shutil.copytree(folder, Path(scratch, "www", "course")).chmod(0o755)
        port, stock = free_port(), Path("/etc/nginx/nginx.conf").read_text()
        server = f"server {{ listen 127.0.0.1:{port}; root {scratch}/www; index index.html; }}"
        settings = re.sub(r"include /etc/nginx/(conf\.d|modules-enabled)/.*", "", stock)
        settings = settings.replace("include /etc/nginx/sites-enabled/*;", server)
        Path(scratch, "nginx.conf").write_text(
            re.sub("/run/|/var/log/nginx/", f"{scratch}/", settings)
        )
        command = [program, "-c", f"{scratch}/nginx.conf", "-e", "stderr", "-g", "daemon off;"]
        with subprocess.Popen(command) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.05)
                yield SimpleNamespace(url=f"http://127.0.0.1:{port}/course/")
            finally:
                process.terminate()
