"""Compiles one answer to an exercise, links it with the grader, and runs that."""

import os
import re
import secrets
import signal
import tempfile
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from cuda100 import kept_objects
from cuda100.backends import SIMULATOR, Backend
from cuda100.errors import CANNOT_RUN, RIGHT, CommandError
from cuda100.exercises.catalogue import Exercise
from cuda100.exercises.limited import Ending, run_limited
from cuda100.nvcc_paths import NvccSource
from cuda100.own_file import compile_commands, prepare

TIME_LIMIT_S = 60.0
COMPILE_LIMIT_S = 180.0


class Status(Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_COMPILED = "does not compile"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    UNSUPPORTED = "cannot run here"
    MISSING = "missing"
    UNRECOGNISED = "unrecognised"


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str = ""  # In one line.
    output: str = ""
    technique_graded: bool = False  # Whether the verdict is the simulator's.


@dataclass(frozen=True)
class Conditions:
    """How answers are to be run."""

    backend: Backend
    seconds: float = TIME_LIMIT_S
    seed: int | None = None  # A fresh one each time, if None.


def shown(path: Path) -> str:
    """From the current folder, if it is below that."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def last_error(output: str) -> str:
    return output.strip().rpartition("error: ")[2]


def compile_failure(ending: Ending) -> Result:
    if ending.status is None:
        return Result(Status.NOT_COMPILED, "the compiler ran out of time", ending.output)
    if ending.status == CANNOT_RUN:
        return Result(Status.UNSUPPORTED, last_error(ending.output))
    if missing := re.search(r"undefined reference to `(.+)'", ending.output):
        return Result(Status.NOT_COMPILED, f"it must define {missing[1]}")
    first = re.search(r"error:? (.+)", ending.output)
    return Result(Status.NOT_COMPILED, first[1] if first else "the build failed", ending.output)


def judge(ending: Ending, verdict: str, seconds: float) -> Result:
    """`verdict` is what common/grader/main.cpp last wrote."""
    word, _, why = verdict.partition("\n")
    where = f", in {why}" if word == "running" else ""
    if ending.status is None:
        return Result(Status.TIMED_OUT, f"still running after {seconds:g} s{where}", ending.output)
    if word == "failed":
        return Result(Status.FAILED, why, ending.output)
    if word == "passed" and ending.status == RIGHT:
        return Result(Status.PASSED, "", ending.output)
    if ending.status == CANNOT_RUN and "error: " in ending.output:
        return Result(Status.UNSUPPORTED, last_error(ending.output), ending.output)
    if ending.status < 0:
        how = f"ended by {signal.strsignal(-ending.status)}"
        if -ending.status == signal.SIGSEGV:
            how += " (does the host follow a device pointer?)"
    else:
        how = f"ended early with status {ending.status}"
    return Result(Status.CRASHED, f"{how}{where}", ending.output)


def prepare_grader(exercises: list[Exercise], backend: Backend) -> None:
    runnable = [each for each in exercises if not each.why_not_on(backend)]
    prepare(backend, ["cuda100_grader", *(exercise.target for exercise in runnable)])


def run_grader(exercise: Exercise, source: Path, conditions: Conditions) -> Result:
    """On one back end, for which the grader must have been prepared."""
    backend = conditions.backend
    if why := exercise.why_not_on(backend):
        return Result(Status.UNSUPPORTED, why)
    seed = secrets.randbelow(10**9) if conditions.seed is None else conditions.seed
    source = source.absolute()
    with tempfile.TemporaryDirectory(prefix="cuda100-", ignore_cleanup_errors=True) as scratch:
        program, verdict = Path(scratch, "grader"), Path(scratch, "verdict")
        real_names = NvccSource(source, program).with_real_names
        linked = backend.link_words(exercise.target)
        flags, uses = exercise.flags, exercise.uses
        for command in compile_commands(source, program, backend, flags, linked, uses=uses):
            place = kept_objects.place_of(command)
            if kept_objects.restore(place, command):
                continue
            ending = run_limited(command, COMPILE_LIMIT_S, Path(scratch))
            if ending.status != RIGHT:
                return compile_failure(replace(ending, output=real_names(ending.output)))
            kept_objects.keep(place, command)
        ending = run_limited([program, str(seed), verdict], conditions.seconds, Path(scratch))
        said = verdict.read_text(errors="replace") if verdict.is_file() else ""
    result = judge(ending, said, conditions.seconds)
    heading = f"On the {'simulator' if backend is SIMULATOR else 'GPU'}, with --seed {seed}:\n"
    output, reason = (
        real_names(text).replace(str(source), shown(source))
        for text in (heading + result.output, result.reason)
    )
    has_verdict = result.status in (Status.PASSED, Status.FAILED)
    return Result(result.status, reason, output, has_verdict and backend is SIMULATOR)


class Checker:
    """Results are checked on the chosen back end, and technique always on the simulator."""

    def __init__(self, exercises: list[Exercise], conditions: Conditions) -> None:
        self.conditions = conditions
        self.no_simulator = ""
        prepare_grader(exercises, conditions.backend)
        simulated = [each for each in exercises if not each.day.why_not_simulated]
        if simulated and conditions.backend is not SIMULATOR:
            try:
                prepare_grader(simulated, SIMULATOR)
            except CommandError as error:  # Missing, or it does not build.
                self.no_simulator = str(error)

    def check(self, exercise: Exercise, source: Path) -> Result:
        first = run_grader(exercise, source, self.conditions)
        if first.status is not Status.PASSED or self.conditions.backend is SIMULATOR:
            return first
        if why := self.no_simulator or exercise.day.why_not_simulated:
            return replace(first, reason=f"technique went ungraded: {why}")
        second = run_grader(exercise, source, replace(self.conditions, backend=SIMULATOR))
        if second.status in (Status.UNSUPPORTED, Status.NOT_COMPILED):  # nvcc took it.
            return replace(first, reason=f"technique went ungraded: {second.reason}")
        return replace(second, output=first.output + second.output)
