"""The guard against `rowmill convert *.csv`, which takes the last input for the output."""

import contextlib
import os
from collections.abc import Iterator

from rowmill._cli import console
from rowmill._errors import PlanError
from rowmill._reading import Reading
from rowmill._sources import split_extension


@contextlib.contextmanager
def guarding(reading: Reading, output: str) -> Iterator[None]:
    """Run a block that replaces `output`. If that may be an input, ask first or keep a copy."""
    if not _may_be_input(reading, output):
        yield
        return
    doubt = f"{output} looks like one more input, but as the last argument it is the output"
    cure = "name the output with -o"
    if console.can_ask():
        if not console.confirm(f"{doubt}. Replace it?"):
            raise PlanError(f"nothing was written ({cure})")
        yield
        return
    backup = f"{output}.bak"
    if reading.is_strict:
        reading.warn(f"{doubt} ({cure})")
    if os.path.lexists(backup):
        yield
        reading.warn(f"{doubt}; it was replaced, and the earlier {backup} stays ({cure})")
        return
    with _backing_up(output, backup):
        yield
    reading.warn(f"{doubt}; the old file is kept as {backup} ({cure})")


def _may_be_input(reading: Reading, output: str) -> bool:
    if not os.path.isfile(output):
        return False
    paths = [path for one in reading.inputs for path in one.paths() if os.path.isfile(path)]
    # Writing refuses an output that really is an input, so there is nothing to ask.
    if any(os.path.samefile(path, output) for path in paths):
        return False
    folders = {_folder(path) for path in paths if _extension(path) == _extension(output)}
    return _folder(output) in folders or _fits_among(_folder(output), folders)


def _folder(path: str) -> tuple[str, ...]:
    return tuple(os.path.realpath(os.path.dirname(path)).split(os.sep))


def _fits_among(folder: tuple[str, ...], others: set[tuple[str, ...]]) -> bool:
    """Whether it differs from them only in steps where they differ too, as with `*/a.csv`."""
    peers = [other for other in others if len(other) == len(folder)]
    return len(peers) > 1 and all(
        step in steps or len(set(steps)) > 1 for step, *steps in zip(folder, *peers, strict=True)
    )


def _extension(path: str) -> str:
    return split_extension(path.lower())[1]


@contextlib.contextmanager
def _backing_up(path: str, backup: str) -> Iterator[None]:
    """Keep the file under a second name, and drop that name if the block leaves the file alone."""
    old = os.stat(path)
    try:
        _link_or_copy(os.path.realpath(path), backup)
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            if os.path.samestat(old, os.stat(path)):
                os.unlink(backup)


def _link_or_copy(path: str, backup: str) -> None:
    try:
        os.link(path, backup)
    except OSError:
        # Some file systems have no hard links.
        import shutil

        shutil.copy2(path, backup)
