"""`forensics verify`: name what has changed in a case or an evidence package."""

from pathlib import Path

import click

from forensics.cli.options import PATH
from forensics.cli.output import printable, say
from forensics.formats import counted


@click.command("verify")
@click.argument("target", type=PATH, metavar="CASE_OR_ZIP")
@click.option(
    "--case", type=PATH, metavar="DIR", help="Also look for the package in this case's journal."
)
def command(target: Path, case: Path | None) -> int:
    """Check a case or an evidence package, zipped or unpacked, against its hashes."""
    from forensics.api import verify
    from forensics.cli.progress import ShownProgress

    with ShownProgress() as progress:
        found = verify(target, case=case, progress=progress)
    lines = [*found.problems, *(f"Note: {note}" for note in found.notes)]
    if found.sha256:
        lines.append(f"SHA-256 of the zip: {found.sha256}")
    elif found.sums_sha256:
        lines.append(f"SHA-256 of SHA256SUMS: {found.sums_sha256}")
    if found.journal_head:
        lines.append(f"Last journal entry: {found.journal_head}")
    if found.ok:
        lines.append(f"OK: the {found.kind} is unchanged ({counted(found.checked, 'file')}).")
    for line in lines:
        click.echo(printable(line))
    if not found.ok:
        say(f"forensics: {target} FAILED the check: {counted(len(found.problems), 'problem')}.")
    return int(not found.ok)
