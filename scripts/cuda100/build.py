"""Drives CMake. It says nothing when there is nothing to do, and all else on stderr."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuda100 import ROOT, simulator
from cuda100.backends import SIMULATOR, Backend
from cuda100.dependencies import locked, program
from cuda100.errors import CannotRunError, CommandError, say
from cuda100.machine import cores, require_cuda_tool

IDLE_CHATTER = re.compile(r"ninja: no work|Re-checking globbed|Built target|^\s*$")
ERROR_LINE = re.compile(r"^.*(\b(error|fatal) *:|undefined reference).*$", re.MULTILINE)
SETTLED = "CUDA100_SETTLED_BUILD"  # In the environment, a folder that needs no configuring.


def catch2_advice(backend: Backend) -> str | None:
    """How to get Catch2; empty if the build has it, and None if the build has never looked."""
    path = backend.folder / "catch2-advice.txt"
    return path.read_text() if path.exists() else None


def configure(backend: Backend, cmake: Path, with_tests: bool) -> None:
    folder = backend.folder
    if not (folder / "CMakeCache.txt").exists() or (with_tests and catch2_advice(backend) != ""):
        say(f"Configuring {folder}")
    # Running a day needs no Catch2, but a folder that has it keeps its tests.
    tests = "ON" if with_tests or catch2_advice(backend) == "" else "OFF"
    environment = {} if backend is SIMULATOR else {"CUDACXX": str(require_cuda_tool("nvcc"))}
    if shutil.which("ninja"):
        environment["CMAKE_GENERATOR"] = "Ninja"
    command = [str(cmake), "--preset", folder.name, f"-DCUDA100_TESTS={tests}"]
    if backend is SIMULATOR:
        command += simulator.cmake_options()
        # The folder keeps this setting, so that the next command need not compile it all again.
        command += ["-DCUDA100_WERROR=ON"] if os.environ.get("CUDA100_WERROR") == "1" else []
    for extra in ([], ["--fresh"]):  # A cache goes stale when the checkout or the toolkit moves.
        done = subprocess.run(
            command + extra,
            cwd=ROOT,
            env=environment | dict(os.environ),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
            return
    say(done.stdout + done.stderr)
    raise CannotRunError("CMake could not set up the build; scripts/doctor may say why")


def settle(backend: Backend) -> None:
    """Spares this command, and those that it starts, the second that each configuring takes."""
    os.environ[SETTLED] = str(backend.folder)


def build_command(backend: Backend, cmake: Path, targets: list[str]) -> list[str]:
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(cores())
    return [str(cmake), "--build", str(backend.folder), "--parallel", jobs, "--target", *targets]


def succeeds_aloud(command: list[str]) -> bool:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            if not IDLE_CHATTER.search(line):
                say(line.rstrip())
    return process.returncode == 0


@contextmanager
def configured(backend: Backend, with_tests: bool) -> Iterator[Path]:
    """Gives CMake's path, and keeps other commands out of the folder meanwhile."""
    if backend is not SIMULATOR:
        require_cuda_tool("nvcc")
    cmake = program("cmake")
    with locked(backend.folder.with_suffix(".lock")):
        if os.environ.get(SETTLED) != str(backend.folder):
            configure(backend, cmake, with_tests)
        if with_tests and (advice := catch2_advice(backend)):
            raise CannotRunError(advice)
        yield cmake


def build(backend: Backend, targets: list[str], with_tests: bool = False) -> None:
    """With no targets, it only configures."""
    with configured(backend, with_tests) as cmake:
        if targets and not succeeds_aloud(build_command(backend, cmake, targets)):
            raise CommandError("the build failed; the compiler's messages are above")


def first_error(output: str) -> str:
    found = ERROR_LINE.search(output)
    return found[0].strip().replace(f"{ROOT}/", "") if found else "the compiler gave no reason"


def build_each(backend: Backend, targets: list[str]) -> dict[str, str]:
    """Builds all that it can, and returns the first error of each other target."""
    with configured(backend, with_tests=False) as cmake:
        keep_going = ["-k", "0"] if (backend.folder / "build.ninja").exists() else ["-k"]
        if succeeds_aloud([*build_command(backend, cmake, targets), "--", *keep_going]):
            return {}
        # An older program may still lie where a build has failed, so only CMake can tell.
        say("The build failed in part. Finding out which programs are whole")
        errors = {}
        for target in targets:
            command = build_command(backend, cmake, [target])
            done = subprocess.run(command, capture_output=True, errors="replace", check=False)
            if done.returncode != 0:
                errors[target] = first_error(f"{done.stdout}\n{done.stderr}")
        return errors
