"""Opens a page in headless Chromium, through the DevTools protocol on a pipe.

    with open_page(path) as page:
        page.evaluate("document.title")

`python tests/browser.py PAGE PICTURE.png [WIDTH [HEIGHT]]` takes a screenshot.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
needs_browser = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium on PATH")

_PATIENCE_S = 180
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]


class Page:
    def __init__(self, process, path, width):
        self._process, self._unread, self._sent, self._events, self._session = process, b"", 0, [], {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self._call(f"{domain}.enable")
        self.resize(width)
        self._call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self._heard("Page.loadEventFired"):
            self._events.append(self._receive())

    def evaluate(self, expression):
        """The value of a JavaScript expression."""
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        """The text of each element that matches, shown or folded away."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def overflows(self):
        """Whether the page is wider than the window."""
        return self.evaluate("document.documentElement.scrollWidth > window.innerWidth")

    def requests(self):
        """What the page asked for, apart from itself."""
        return [event["request"]["url"] for event in self._heard("Network.requestWillBeSent")][1:]

    def errors(self):
        """The console's errors, which include whatever the page's security policy blocked."""
        entries = [event["entry"] for event in self._heard("Log.entryAdded")]
        return [entry["text"] for entry in entries if entry["level"] == "error"]

    def resize(self, width, height=900):
        self._call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def screenshot(self, path, height=None, top=0):
        """Saves a PNG of the whole page, or of `height` pixels from `top`."""
        size = self._call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {
            "x": 0,
            "y": top,
            "width": size["width"],
            "height": height or size["height"] - top,
            "scale": 1,
        }
        picture = self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    def _heard(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._sent:
            self._events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1(1 << 20)
            assert chunk, "Chromium stopped before it answered"
            self._unread += chunk
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)


@contextmanager
def open_page(path, width=1200):
    # Chromium does not start as root with its sandbox on.
    flags = [*_FLAGS, "--no-sandbox"] if os.geteuid() == 0 else _FLAGS
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It reads commands on descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, *flags]
        with subprocess.Popen(
            [*command, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            watchdog = threading.Timer(_PATIENCE_S, process.kill)
            watchdog.start()
            try:
                yield Page(process, path, width)
            finally:
                process.terminate()
                process.wait()
                watchdog.cancel()


if __name__ == "__main__":
    with open_page(sys.argv[1], *map(int, sys.argv[3:4])) as page:
        page.screenshot(sys.argv[2], *map(int, sys.argv[4:5]))
