"""docs/nginx.conf, in front of a real dashboard, all on loopback."""

import base64
import http.client
import os
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.support import ROOT, column, free_port, start, wait_until

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
USER, PASSWORD = "reviewer", "only for this test"

pytestmark = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl") and shutil.which("chromium")),
    reason="nginx, openssl or chromium is not installed",
)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(process, port):
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        yield
    finally:
        process.terminate()
        process.communicate(timeout=60)


def start_nginx(folder, port, dashboard_port):
    """The example as it ships, but for its ports and the folder of its files."""
    example = (ROOT / "docs/nginx.conf").read_text()
    example = example.replace("listen 443", f"listen 127.0.0.1:{port}")
    example = example.replace(":8501;", f":{dashboard_port};").replace("/etc/nginx", str(folder))
    (folder / "forensics.htpasswd").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 1"
    files = "-keyout forensics.key -out forensics.crt"
    subprocess.run(
        ["openssl", *certificate.split(), *files.split()],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    spare = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {spare}\n{example}}}"
    )
    command = [NGINX, "-e", folder / "errors", "-c", folder / "nginx.conf"]
    return subprocess.Popen(command, stderr=subprocess.PIPE)


@pytest.fixture
def proxy(analyzed, tmp_path):
    port, inner = free_port(), free_port()
    options = "--port", inner, "--behind-proxy", f"localhost:{port}"
    with (
        running(start("dashboard", "--case", analyzed.path, *options), inner),
        running(start_nginx(tmp_path, port, inner), port),
    ):
        yield port


def test_nothing_is_served_without_a_password_and_reviews_bear_its_user(proxy, analyzed, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    [track_id] = column(analyzed, "SELECT track_id FROM tracks WHERE camera = 'yard'")
    site, asked = f"https://localhost:{proxy}", set()

    def status(path, password=None):
        trust = ssl.create_default_context(cafile=tmp_path / "forensics.crt")
        connection = http.client.HTTPSConnection("localhost", proxy, context=trust)
        token = base64.b64encode(f"{USER}:{password}".encode()).decode()
        connection.request(
            "GET", path, headers={"Authorization": f"Basic {token}"} if password else {}
        )
        with connection.getresponse() as response:
            return response.status

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            ignore_https_errors=True,
            http_credentials={"username": USER, "password": PASSWORD},
            extra_http_headers={"X-Forwarded-User": "someone else"},
        )
        page.set_default_timeout(120_000)
        page.on("request", lambda request: asked.add(request.url))
        page.goto(site)
        page.locator("img, image").first.wait_for(state="attached")
        page.goto(f"{site}/search?open={track_id}")
        page.wait_for_function("document.querySelector('video')?.currentTime > 0")
        page.get_by_label("Note").fill("seen through the proxy")
        page.get_by_role("button", name="Confirm", exact=True).click()
        wait_until(lambda: analyzed.journal()[-1].action == "review")
        clip = urlsplit(page.locator("video").first.evaluate("video => video.currentSrc")).path
        # Pictures come as files or through the websocket, so every address is tried.
        paths = {urlsplit(url).path for url in asked if url.startswith(site)}
        assert {"/", "/search", clip} < paths and clip.startswith("/media/")
        assert {status(path) for path in [*paths, "/_stcore/stream"]} == {401}
        assert (status(clip, "wrong"), status(clip, PASSWORD)) == (401, 200)
        browser.close()
    entry = analyzed.journal()[-1]
    assert (entry.author, entry.details["note"]) == (USER, "seen through the proxy")
