"""An output for each input, named as in `out/{stem}.parquet`, all with one schema.

The inputs are read once for their schema. One scan then reads them in turn, so they share their
format, rows and spellings just as they do in one output.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from rowmill._errors import PlanError, WidenedError
from rowmill._output import STEM
from rowmill._output.earlier_files import compare_skipped, name_of
from rowmill._reading import Reading
from rowmill._sources import stem_of

if TYPE_CHECKING:
    from rowmill._remote.stores import StoredFile
    from rowmill._remote.upload import StoredOutput

    WriteOne = Callable[[Reading, str | StoredOutput], None]

_SHARED_OPTIONS = ("rejects", "on_reject", "max_errors")


class Job(NamedTuple):
    number: int
    name: str
    file: str | StoredFile
    """What holds the input, which may be a member of an archive."""
    modified: float | None
    output: str | StoredOutput


def write_each(
    reading: Reading,
    template: str | StoredOutput,
    skip_existing: bool,
    write_one: WriteOne,
) -> None:
    """`write_one` takes the scan of one input, and its output."""
    for one in reading.inputs:
        if one.kind == "bytes" or not one.can_be_reopened():
            raise PlanError(f"{one.name}: {STEM} needs files that have names and can be read twice")
    if reading.options.get("limit") is not None or reading.options.get("partition") is not None:
        raise PlanError(f"{STEM} needs whole inputs, so neither limit nor a partition")
    # A scan reads a file as it was when the scan was opened, so the times must be from before that.
    times = {path: _modified(path) for one in reading.inputs for path in one.paths()}
    each = Reading(reading.inputs, reading.options)
    due: list[Job] = []
    skipped: list[Job] = []
    for job in _plan(each, template, times):
        (skipped if skip_existing and _is_up_to_date(job) else due).append(job)
    figures = dict.fromkeys(each.figures(), 0)
    left_out: collections.Counter[str] = collections.Counter()
    try:
        with each.holding_rejects():
            figures["passes"] = _survey(each) + 1 if due else 0
            for _ in _write_all(each, due, write_one, reading.warn):
                own = each.figures() | {"passes": 0}
                figures = {name: total + own[name] for name, total in figures.items()}
                left_out.update(each.left_out())
            if due and skipped:
                compare_skipped(reading, due[0].output, (job.output for job in skipped))
    finally:
        reading.set_totals(figures | {"inputs_skipped": len(skipped)}, dict(left_out))


def _write_all(
    each: Reading, jobs: list[Job], write_one: WriteOne, warn: Callable[[str], None]
) -> Iterator[None]:
    """Pause after each output. A warning that many inputs give is passed on once, at the end."""
    known = each.all_warnings()
    warned: dict[str, list[str]] = collections.defaultdict(list)

    def note_warning(job: Job, message: str) -> None:
        if message not in known:
            warned[message].append(job.name)

    try:
        for job in jobs:
            each.select_input(job.number)
            if isinstance(job.output, str):
                os.makedirs(os.path.dirname(job.output.rstrip("/")) or ".", exist_ok=True)
            with each.changing_warnings(functools.partial(note_warning, job)):
                write_one(each, job.output)
                _backdate_if_changed(job, each)
            yield
    finally:
        for message, names in warned.items():
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            warn(f"{names[0]}{others}: {message}")


def _plan(
    reading: Reading, template: str | StoredOutput, times: dict[str, float | None]
) -> list[Job]:
    stored = {one.name: one.value for one in reading.inputs if one.kind == "remote"}
    jobs: dict[str, Job] = {}
    for number, (name, holder) in enumerate(reading.input_names()):
        stem = stem_of(name)
        if stem in ("", ".", ".."):
            raise PlanError(f'{name}: its stem "{stem}" cannot name an output')
        file = stored.get(holder, holder)
        modified = times.get(file) if isinstance(file, str) else _modified(file)
        job = Job(number, name, file, modified, template.replace(STEM, stem))
        if jobs.setdefault(stem, job) is not job:
            raise PlanError(
                f"{jobs[stem].name} and {name} would both be written to {name_of(job.output)} "
                "(convert them apart, or to one output)"
            )
    _refuse_inputs(reading, template, list(jobs.values()))
    return list(jobs.values())


def _refuse_inputs(reading: Reading, template: str | StoredOutput, jobs: list[Job]) -> None:
    """This comes before any write, because an output may be the input of a later job."""
    if not isinstance(template, str):
        from rowmill._remote.upload import refuse_replacing

        paths = [job.output.path for job in jobs if not isinstance(job.output, str)]
        refuse_replacing(reading.inputs, template, paths)
        return
    read = {(file.st_dev, file.st_ino) for one in reading.files_read() for file in one.files()}
    named = [reading.options.get(name) for name in ("rejects", "save_schema")]
    written = {os.path.realpath(path) for path in named if path is not None}
    for output in (name_of(job.output) for job in jobs):
        if os.path.realpath(output) in written:
            raise PlanError(f"the output {output} is also the rejects or save_schema file")
        with contextlib.suppress(OSError):
            existing = os.stat(output)
            if (existing.st_dev, existing.st_ino) in read:
                raise PlanError(f"the output {output} is also an input: choose another folder")


def _modified(file: str | StoredFile | StoredOutput) -> float | None:
    """None if the file is missing, or its time is not known."""
    if not isinstance(file, str):
        return file.modified() if hasattr(file, "modified") else None
    return os.path.getmtime(file) if os.path.isfile(file) else None


def _is_up_to_date(job: Job) -> bool:
    written = _modified(job.output)
    return written is not None and job.modified is not None and written > job.modified


def _backdate_if_changed(job: Job, reading: Reading) -> None:
    """The output of a file that has changed meanwhile must not pass for being up to date."""
    if job.modified == _modified(job.file):
        return
    if isinstance(job.output, str) and job.modified is not None:
        os.utime(job.output, (job.modified, job.modified))
    else:
        reading.warn("it has changed meanwhile, and yet skip_existing may leave it out from now on")


def _survey(reading: Reading) -> int:
    """Give the scan the schema of all inputs. Return the passes that this has taken."""
    options, passes = reading.options, 0
    # The bad records of all inputs count together, so one pass over them all reports those.
    if any(options.get(name) is not None for name in _SHARED_OPTIONS):
        passes += _read_through(reading)
    is_settled = (
        options.get("schema") is not None
        and options.get("on_error") in (None, "fail")
        and not (options.get("evolve") or options.get("save_schema"))
    )
    if is_settled:
        return passes
    with reading.running() as scan:
        scan.survey(False)
    return passes + reading.figures()["passes"]


def _read_through(reading: Reading) -> int:
    passes = 1
    while True:
        with contextlib.suppress(WidenedError), reading.streaming(widens=True) as stream:
            collections.deque(stream.capsules(), maxlen=0)
            return passes
        passes += 1
