"""A real `tensorboard` on loopback."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request

from . import forks

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
WITHOUT_TENSORFLOW = forks.command("tensorboard")
# The same in a process of its own, whose memory and start can be measured.
UNFORKED = (
    sys.executable,
    "-c",
    "import sys; sys.modules['tensorflow'] = None; import tensorboard.main as m; m.run_main()",
)
WITH_TENSORFLOW = (*forks.command("tensorflow"), "-m", "tensorboard.main")


def wait_until(check, seconds=60):
    """The first truthy result of `check`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "Gave up waiting"
        time.sleep(0.05)
    return result


class TensorBoard:
    def __init__(self, *arguments, port=0, command=(sys.executable, "-m", "tensorboard.main")):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [
                *map(str, command),
                *map(str, arguments),
                *(["--host", "127.0.0.1"] * ("demo" not in arguments)),
                "--port",
                str(port),
            ],
            stdout=self._log,
            stderr=self._log,
            env={**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"},
        )
        try:
            found = wait_until(self._address, 180)
        except BaseException:
            self.stop()
            raise
        self.url, self.port = found[1], int(found[2])  # The URL ends in a slash.

    def _address(self):
        assert self.process.poll() is None, self.output()
        return re.search(r"TensorBoard \S+ at (http://[^:]+:(\d+)/\S*)", self.output())

    def output(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def fetch(self, path, **parameters):
        """The status and the body."""
        try:
            with _DIRECT.open(f"{self.url}{path}?{urllib.parse.urlencode(parameters)}", timeout=120) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def post(self, path, body, headers=()):
        """The status and the JSON."""
        request = urllib.request.Request(f"{self.url}{path}", body.encode(), dict(headers))
        try:
            with _DIRECT.open(request, timeout=120) as response:
                return response.status, json.loads(response.read(), parse_constant=_reject)
        except urllib.error.HTTPError as error:
            return error.code, json.loads(error.read())

    def get(self, route, plugin="tfdbg", **parameters):
        """The JSON of a route that must succeed."""
        status, body = self.fetch(f"data/plugin/{plugin}/{route}", **parameters)
        assert status == 200, body
        return json.loads(body, parse_constant=_reject)

    def wait_until_read(self):
        """The overview, once every run has been read."""

        def finished():
            overview = self.get("overview")
            return not overview["searching"] and all(run["state"] != "reading" for run in overview["runs"]) and overview

        return wait_until(finished)

    def stop(self):
        self.process.terminate()
        self.process.wait()


def _reject(constant):
    raise AssertionError(f"{constant} is not JSON")
