"""`forensics dashboard`: Streamlit, on this machine alone."""

import os
import socket
import sys
import threading
import time
import webbrowser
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
    "--logger.hideWelcomeMessage=true",
    "--logger.level=warning",
    "--runner.magicEnabled=false",
    "--theme.primaryColor=#2563eb",
)


@click.command("dashboard")
@with_case
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="Default: the first free one from 8501.",
)
def command(case: "Case", port: int | None) -> None:
    """Look through the ranked tracks and their clips in a browser."""
    serve(case, port)


def serve(case: "Case", port: int | None) -> None:
    case.cameras()  # refuses what is not a case
    free = next(filter(_is_free, [port] if port else USUAL_PORTS), None)
    if free is None:
        raise UsageError(
            f"Port {port or USUAL_PORTS[0]} is in use or not allowed. Give another with --port."
        )
    from streamlit.web import cli

    threading.Thread(target=_announce, args=[free], daemon=True).start()
    app = bundled("dashboards") / "app.py"
    cli.main(
        ["run", str(app), f"--server.port={free}", *STREAMLIT_OPTIONS, "--", str(case.path)],
        standalone_mode=False,
    )


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _announce(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
        time.sleep(0.1)
    address = f"http://{HOST}:{port}"
    say(f"The dashboard is at {address} (Ctrl-C stops it).")
    # Without a screen, Linux would start a text browser in this terminal.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(address)
