"""moto's S3 server on loopback, behind a proxy that counts requests and can make them fail."""

import http.client
import http.server
import os
import re
import subprocess
import tempfile
import threading
import urllib.parse
from pathlib import Path
from typing import NamedTuple

from .tensorboard_process import wait_until

CHECKOUT = Path(__file__).parents[2]
KEYS_PER_PAGE = 4
_SERVE = """
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import run_simple

run_simple("127.0.0.1", 0, create_backend_app("s3"), threaded=True)
"""


class Request(NamedTuple):
    key: str  # Empty for a listing.
    query: str
    bytes_sent: int


class S3:
    def __init__(self):
        subprocess.run([CHECKOUT / "scripts" / "setup-s3"], check=True)
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self._server = subprocess.Popen(
            [CHECKOUT / ".venv-s3" / "bin" / "python", "-c", _SERVE],
            stderr=self._log,
            stdout=self._log,
            env={**os.environ, "MOTO_S3_DEFAULT_MAX_KEYS": str(KEYS_PER_PAGE)},
        )
        try:
            self.port = int(wait_until(self._address, 180)[1])
        except BaseException:
            self._server.kill()
            raise
        import s3fs  # Not before the tests' settings are in place: fsspec reads its own when it is imported.

        self.files = s3fs.S3FileSystem(endpoint_url=f"http://127.0.0.1:{self.port}", use_listings_cache=False)
        self.requests = []
        self.fault = lambda key: None  # It may give a status, "hang up" or "cut short".
        self._proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Proxy)
        self._proxy.s3 = self
        threading.Thread(target=self._proxy.serve_forever, daemon=True).start()
        self.endpoint = f"http://127.0.0.1:{self._proxy.server_port}"

    def _address(self):
        output = os.pread(self._log.fileno(), 1 << 16, 0).decode(errors="replace")
        assert self._server.poll() is None, output
        return re.search(r"http://127\.0\.0\.1:(\d+)\s", output)

    def upload(self, folder, url):
        for path in folder.iterdir():
            self.files.pipe_file(f"{url}/{path.name}", path.read_bytes())

    def stop(self):
        self._proxy.shutdown()
        self._proxy.server_close()
        self._server.terminate()
        self._server.wait()


class _Proxy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        s3, url = self.server.s3, urllib.parse.urlsplit(self.path)
        key = urllib.parse.unquote(url.path[1:].partition("/")[2])
        fault = s3.fault(key)
        if fault == "hang up":
            return
        if isinstance(fault, int):
            code = {403: "AccessDenied", 500: "InternalError", 503: "SlowDown"}[fault]
            body = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()
            status, headers = fault, [("Content-Length", str(len(body)))]
        else:
            connection = http.client.HTTPConnection("127.0.0.1", s3.port)
            connection.request(self.command, self.path, headers=dict(self.headers))
            response = connection.getresponse()
            status, headers, body = response.status, response.getheaders(), response.read()
            connection.close()
        s3.requests.append(Request(key, url.query, len(body)))
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut short" else body)

    do_HEAD = do_GET
