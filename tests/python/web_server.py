"""A web server on the loopback interface, with the faults that real ones have."""

import contextlib
import http.server
import re
import threading
import time
import zlib


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}
        self.gives_ranges = True
        self.delay = 0
        self.fault = lambda offset: None
        """Is called for each request, and returns None, a status, "short" or "drop"."""
        self.sent = []
        self.logins = set()

    def put(self, name, data):
        self.files[f"/{name}"] = (memoryview(data), f'"{zlib.crc32(data)}"')
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def handle_error(self, request, client_address):
        """Clients that stop reading early are expected."""


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(self.server.delay)
        self.server.logins.add(self.headers.get("Authorization"))
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        fault = self.server.fault(int(span[1]) if span else 0)
        data, tag = self.server.files.get(self.path.partition("?")[0], (None, None))
        if data is None or isinstance(fault, int):
            return self.answer(fault or 404, b"")
        if not span or not self.server.gives_ranges:
            return self.answer(200, data, fault, ETag=tag)
        start = int(span[1])
        body = data[start : int(span[2]) + 1]
        if not body:
            return self.answer(416, b"")
        body = body[: len(body) // 2 + 1] if fault == "short" else body
        place = f"bytes {start}-{start + len(body) - 1}/{len(data)}"
        self.answer(206, body, fault, ETag=tag, **{"Content-Range": place})

    def answer(self, status, body, fault=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.server.sent.append(len(body))
        self.close_connection = fault == "drop"
        self.wfile.write(body[: len(body) // 2] if fault == "drop" else body)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
