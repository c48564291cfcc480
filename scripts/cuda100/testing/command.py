"""Builds and runs the tests: of the days named, or of everything."""

from functools import partial
from pathlib import Path

from cuda100.arguments import Parser
from cuda100.backends import GPU, SIMULATOR, Backend, choose
from cuda100.book import site
from cuda100.build import build, settle
from cuda100.days import Day, find_days
from cuda100.dependencies import python_with
from cuda100.errors import CANNOT_RUN, RIGHT, WRONG, InputError, say
from cuda100.exercises.catalogue import Exercise
from cuda100.exercises.check import prepare_grader
from cuda100.machine import cores, require_card, require_cuda_tool
from cuda100.testing.exercises import run_exercise
from cuda100.testing.jobs import Job, run_jobs
from cuda100.testing.matrix import run_matrix
from cuda100.testing.outcomes import Outcome, Verdict, count, summary
from cuda100.testing.pytorch import run_against_pytorch
from cuda100.testing.ranks import run_on_ranks
from cuda100.testing.runners import run_catch2, run_program, run_pytest, run_standalone, runnable
from cuda100.testing.sanitizer import run_sanitizer, tools_for

MOST_AT_ONCE = 8  # Each takes a CUDA context, and some of the card's memory with it.


def targets_of(days: list[Day]) -> list[str]:
    return [target for day in days for target in (day.target, f"test_{day.target}")]


def run_day_tests(backend: Backend, day: Day) -> list[Outcome]:
    outcomes = run_catch2(backend, f"test_{day.target}", "~[huge]")
    outcomes += run_program(backend, day) + run_on_ranks(backend, day)
    return outcomes + run_exercise(backend, day)


def pytest_groups(backend: Backend) -> dict[str, str]:
    """Each group is a process, and the longest comes first. Between them they take every test."""
    if backend is SIMULATOR:
        apart = {
            "mutants": "test_mutants.py",
            "site and packages": "test_site.py or test_site_browser.py or test_package.py",
        }
    else:  # In one process, they would outlast all the days' tests.
        apart = {
            "exercises": "test_exercise_teaching.py or test_exercise_verdicts.py",
            "running days": "test_running_days.py or test_ranks.py or test_conformance.py",
            "files": "test_classics.py or test_foreign_files.py or test_prompt.py",
        }
    return {"scripts": f"not ({' or '.join(apart.values())})", **apart}


def run_tests(backend: Backend, days: list[Day], everything: bool, at_once: int) -> list[Outcome]:
    days, skips = runnable(days, backend)
    if not days:
        return skips
    jobs = []
    if everything:
        for_the_site = ["selenium", *site.PACKAGES] if backend is SIMULATOR else []
        python = python_with(["pytest", "numpy", "pillow", "scipy", *for_the_site])
        for title, selection in pytest_groups(backend).items():
            jobs.append(Job(title, partial(run_pytest, backend, python, selection)))
        jobs.append(Job("common", partial(run_catch2, backend, "test_common", "*")))
    build(backend, ["all", "exercises"] if everything else targets_of(days), with_tests=True)
    settle(backend)
    prepare_grader([each for day in days if (each := Exercise(day)).source.exists()], backend)
    jobs += [Job(f"day {day.number}", partial(run_day_tests, backend, day)) for day in days]
    huge_jobs = [
        Job(
            f"day {day.number}, huge arrays",
            partial(run_catch2, backend, f"test_{day.target}", "[huge]"),
        )
        for day in days
    ]
    return skips + run_jobs(jobs, at_once) + run_jobs(huge_jobs, at_once=1)


def run_sanitizers(days: list[Day], at_once: int) -> list[Outcome]:
    require_cuda_tool("compute-sanitizer")
    days, skips = runnable(days, GPU)
    build(GPU, targets_of(days), with_tests=True)
    jobs = []
    for day in days:
        jobs += [
            Job(f"day {day.number}, {t}", partial(run_sanitizer, day, t)) for t in tools_for(day)
        ]
        if left_out := day.facts.get("Sanitizer leaves out"):
            print(f"day {day.number} leaves out {left_out}", flush=True)
    return skips + run_jobs(jobs, at_once)


def check_toolkits(days: list[Day], folders: list[Path]) -> int:
    outcomes = run_matrix(days, folders, cores())
    print(f"\n{summary(outcomes)}")
    if count(outcomes, Verdict.FAILED):
        return WRONG
    return RIGHT if count(outcomes, Verdict.PASSED) else CANNOT_RUN


def main(words: list[str]) -> int:
    parser = Parser("test", __doc__)
    parser.add_argument("days", nargs="*", metavar="DAY")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--sanitize", action="store_true", help="run under compute-sanitizer instead")
    mode.add_argument(
        "--standalone", action="store_true", help="build each day by its own nvcc line instead"
    )
    mode.add_argument("--pytorch", action="store_true", help="compare with PyTorch instead")
    mode.add_argument(
        "--toolkits",
        action="store_true",
        help="only compile, with CUDA 12.0 and 13, for each architecture; needs no GPU",
    )
    parser.add_argument(
        "--cuda-home",
        action="append",
        default=[],
        type=Path,
        metavar="FOLDER",
        help="with --toolkits, use this toolkit in place of those two; may be repeated",
    )
    parser.add_backend()
    arguments = parser.parse_intermixed_args(words)
    days = find_days(arguments.days)
    if arguments.cuda_home and not arguments.toolkits:
        raise InputError("--cuda-home is for --toolkits; for other tests, set CUDACXX")
    if arguments.toolkits:
        if arguments.backend == SIMULATOR.name:
            raise InputError("--toolkits compiles with nvcc, which the simulator does not use")
        return check_toolkits(days, arguments.cuda_home)
    if (arguments.sanitize or arguments.standalone) and arguments.backend == SIMULATOR.name:
        raise InputError("--sanitize and --standalone are for the GPU; the simulator always checks")
    if arguments.sanitize or arguments.backend == "gpu":
        require_card()

    at_once = min(cores(), MOST_AT_ONCE)
    backend = GPU
    if arguments.sanitize:
        outcomes = run_sanitizers(days, at_once)
    elif arguments.standalone:
        ready, skips = runnable(days, GPU)
        jobs = [Job(f"day {day.number}", partial(run_standalone, day)) for day in ready]
        outcomes = skips + run_jobs(jobs, at_once)
    else:
        backend, why = choose(arguments.backend)
        if why:
            say(why)
        if arguments.pytorch:
            outcomes = run_against_pytorch(backend, days, at_once)
        else:
            outcomes = run_tests(backend, days, not arguments.days, at_once)
    print(f"\n{summary(outcomes)}")
    if all(day.why_missing(backend) for day in days):
        return CANNOT_RUN
    return WRONG if count(outcomes, Verdict.FAILED) else RIGHT
