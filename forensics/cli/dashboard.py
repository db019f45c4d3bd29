"""`forensics dashboard`: Streamlit, on this machine alone."""

import os
import re
import socket
import sys
import threading
import time
import webbrowser
from importlib import import_module
from typing import TYPE_CHECKING

import click

from forensics.bundled import bundled
from forensics.cli.options import (
    with_case,
)
from forensics.cli.output import (
    say,
)
from forensics.errors import UsageError

if TYPE_CHECKING:
    from forensics.api import Case


HOST = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
SLOW_IMPORTS = (
    *("pandas", "forensics.search.activity", "forensics.evidence.clips"),
    *("forensics.behavior.methods", "forensics.pipeline.versions"),
)
"""Loaded at the start, so that no page has to wait for them."""

# Streamlit's own defaults serve every interface, answer to any host name, and report usage.
STREAMLIT_OPTIONS = (
    f"--server.address={HOST}",
    f"--server.allowedHosts={HOST}",
    "--server.allowedHosts=localhost",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
    f"--browser.serverAddress={HOST}",
    "--client.showErrorDetails=none",
    "--client.showErrorLinks=false",
    "--client.toolbarMode=minimal",
    "--global.developmentMode=false",
    "--global.disableWidgetStateDuplicationWarning=true",
    "--logger.hideWelcomeMessage=true",
    "--logger.level=warning",
    "--runner.magicEnabled=false",
    "--theme.base=light",
    "--theme.primaryColor=#2563eb",
    "--theme.textColor=#0f172a",
    "--theme.baseFontSize=15",
    "--theme.metricValueFontSize=26px",
)


@click.command("dashboard")
@with_case
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="Default: the first free one from 8501.",
)
@click.option(
    "--behind-proxy",
    "public_host",
    metavar="PUBLIC_HOST",
    help="Serve a team through a reverse proxy of this host name, which signs them in and sends "
    "X-Forwarded-User. The journal then names that user.",
)
def command(case: "Case", port: int | None, public_host: str | None) -> None:
    """Search, review and export in a browser."""
    serve(case, port, public_host)


def serve(case: "Case", port: int | None, public_host: str | None = None) -> None:
    case.cameras()  # refuses what is not a case
    options, arguments = list(STREAMLIT_OPTIONS), [str(case.path)]
    if public_host is not None:
        if not (name := re.fullmatch(r"([a-z0-9][a-z0-9.-]*)(:\d+)?", public_host.lower())):
            raise UsageError(f"{public_host!r} is not a host name such as cctv.example.org.")
        options += [f"--server.allowedHosts={name[1]}", f"--browser.serverAddress={name[1]}"]
        arguments.append("--behind-proxy")
    free = next(filter(_is_free, [port] if port else USUAL_PORTS), None)
    if free is None:
        raise UsageError(
            f"Port {port or USUAL_PORTS[0]} is in use or not allowed. Give another with --port."
        )
    from streamlit import net_util
    from streamlit.web import cli

    # To judge a request from an unknown origin, Streamlit would ask outside hosts for this
    # machine's addresses. No option stops that.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    for module in SLOW_IMPORTS:
        import_module(module)
    threading.Thread(target=_announce, args=[free, public_host], daemon=True).start()
    app = bundled("dashboards") / "app.py"
    cli.main(
        ["run", str(app), f"--server.port={free}", *options, "--", *arguments],
        standalone_mode=False,
    )


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _announce(port: int, public_host: str | None) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
        time.sleep(0.1)
    address = f"http://{HOST}:{port}"
    if public_host:
        say(f"The dashboard is at {address}, for the proxy at {public_host} (Ctrl-C stops it).")
        return
    say(f"The dashboard is at {address} (Ctrl-C stops it).")
    # Without a screen, Linux would start a text browser in this terminal.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(address)
