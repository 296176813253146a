"""An HTTP server on 127.0.0.1 for the length of a `with` block."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status, body=b"", headers=()):
        with suppress(ConnectionError):  # the client may have timed out
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **dict(headers)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()


class FileServer(LoopbackServer):
    """Serves `files`, by path. Those in `cut` break off half way."""

    def __init__(self, files):
        super().__init__(_FileHandler)
        self.files, self.cut, self.requested = files, set(), []


class _FileHandler(Handler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requested.append(name)
        body = self.server.files.get(name)
        if body is None:
            self.reply(404)
        elif name in self.server.cut:
            self.reply(200, body[: len(body) // 2], {"Content-Length": len(body)})
            self.close_connection = True
        else:
            self.reply(200, body)

    def do_HEAD(self):
        self.reply(404)


class DeadEndProxy(LoopbackServer):
    """A proxy that forwards nothing, and notes in `wanted` what it was asked for."""

    def __init__(self):
        super().__init__(_DeadEndHandler)
        self.wanted = []


class _DeadEndHandler(Handler):
    def refuse(self):
        self.server.wanted.append(self.path)
        self.close_connection = True
        self.reply(403)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = refuse
