"""Show a run's progress on standard error: a live line on a terminal, and few lines in a log."""

import shutil
import sys
import time
from typing import Self

import click

from forensics.cli.output import say
from forensics.pipeline.progress import Progress
from forensics.times import spell_duration

LOG_EVERY_S = 10
BAR_WIDTH = 20


class ShownProgress(Progress):
    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._stage, self._unit, self._total, self._done = "", "", 0.0, 0.0
        self._began = self._shown_at = 0.0
        self._is_line_open = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_line()

    def say(self, message: str) -> None:
        self._end_line()
        say(message)

    def begin(self, stage: str, total: float, unit: str) -> None:
        self._end_line()
        self._stage, self._unit, self._total, self._done = stage, unit, total, 0.0
        self._began = self._shown_at = time.monotonic()
        if self._is_live:
            self._show()

    def advance(self, amount: float) -> None:
        self._done += amount
        if self._is_live or self._is_over or time.monotonic() - self._shown_at > LOG_EVERY_S:
            self._show()

    def discount(self, amount: float) -> None:
        self._total = max(self._done, self._total - amount)

    @property
    def _is_over(self) -> bool:
        return self._done >= self._total - 1e-3

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        elapsed_s = max(self._shown_at - self._began, 1e-3)
        words = [f"{self._amount(self._done)} of {self._amount(self._total)} {self._noun}".strip()]
        if self._unit == "footage" and self._done:
            words.append(f"{self._done / elapsed_s:.0f}x real time")
        if self._done and not self._is_over:
            words.append(
                f"{spell_duration(round(elapsed_s * (self._total / self._done - 1)))} left"
            )
        line = f"{self._stage}: {', '.join(words)}"
        if not self._is_live:
            say(line)
            return
        filled = round(BAR_WIDTH * min(1, self._done / (self._total or 1)))
        line += f"  [{'#' * filled:{BAR_WIDTH}}]"
        width = shutil.get_terminal_size().columns - 1
        click.echo(f"\r{line:{width}.{width}}", err=True, nl=False)
        self._is_line_open = True
        if self._is_over:
            self._end_line()

    @property
    def _noun(self) -> str:
        return {"footage": "of footage", "bytes": ""}.get(self._unit, self._unit)

    def _amount(self, amount: float) -> str:
        if self._unit == "bytes":
            return f"{amount / 1e9:,.1f} GB" if self._total > 1e9 else f"{amount / 1e6:.1f} MB"
        return spell_duration(amount) if self._unit == "footage" else f"{amount:,.0f}"

    def _end_line(self) -> None:
        if self._is_line_open:
            click.echo(err=True)
        self._is_line_open = False
