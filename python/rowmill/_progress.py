"""The progress bar, for terminals and notebooks."""

from typing import TYPE_CHECKING

from rowmill._cli.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressBar:
    """A progress callback. It appears when first called, and again after `stop`."""

    def __init__(self, label: str) -> None:
        self._label = printable(label)
        self._display: Progress | None = None

    def __call__(self, done: int, total: int | None) -> None:
        if self._display is None:
            self._display = self._start()
        self._display.update(self._display.task_ids[0], completed=done, total=total)

    def stop(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None

    def _start(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=console.is_terminal,
            redirect_stdout=False,
        )
        display.add_task(self._label, total=None)
        display.start()
        return display
