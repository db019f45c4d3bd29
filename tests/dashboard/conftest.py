import os
import shutil
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.support import free_port, start, wait_until

PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: Playwright holds this thread's event loop until it stops."""

    def missing(cause):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(cause)

    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        missing("playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab, which may ask nothing of any server but the dashboard and may raise no error."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    servers, errors = set(), []
    page.on("request", lambda request: servers.add(urlsplit(request.url).netloc))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    own = urlsplit(page.url).netloc
    page.close()
    assert (servers - {own, ""}, errors) == (set(), [])


@pytest.fixture
def serve(monkeypatch):
    """Start the dashboard on a case, and give its address."""
    for screen in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(screen, raising=False)

    def stop(process):
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=60)[1]

    def started(case, *options):
        port = free_port()
        process = start("dashboard", "--case", case.path, "--port", port, *options)
        stack.callback(stop, process)
        wait_until(lambda: process.poll() is not None or _answers(port))
        return f"http://127.0.0.1:{port}"

    with ExitStack() as stack:
        yield started


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
