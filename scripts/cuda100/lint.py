"""Runs the linters on all code, tests included, and the type checker on the scripts' source."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda100 import ROOT, components
from cuda100.arguments import Parser
from cuda100.backends import GPU, SIMULATOR
from cuda100.build import build
from cuda100.days import all_days, facts_in
from cuda100.dependencies import program, python_with
from cuda100.errors import CANNOT_RUN, RIGHT, WRONG, InputError, run_command
from cuda100.machine import cores, output_of
from cuda100.own_file import Command
from cuda100.simulator import find_boost

# The rewriter's typedefs set off the first of these. The others object to 32-bit arithmetic and
# recursion, which kernels use on purpose; the tests past 2^32 elements are what checks an index.
# nvcc may not unroll a range-based loop, which sends its array to local memory. And a lesson may
# spell out a type where `auto` would do.
NOT_FOR_KERNELS = (
    "--checks=-modernize-use-using,-bugprone-narrowing-conversions,-bugprone-integer-division,"
    "-bugprone-implicit-widening-of-multiplication-result,-misc-no-recursion,"
    "-modernize-loop-convert,-modernize-use-auto"
)
# This check objects to a member's `= {}` too, without which g++ warns of each aggregate that
# leaves the member out. It has no option for that, so it only warns, and we fail on the rest.
MEMBER_CHECK = "[readability-redundant-member-init]"
EMPTY_DEFAULT = re.compile(rf".*{re.escape(MEMBER_CHECK)}\n.*\w( = )?\{{\}};.*\n( +\|.*\n)*")
COMMANDS = [f"scripts/{name}" for name in ("run", "test", "bench", "book", "doctor", "exercise")]


def all_sources() -> list[Path]:
    suffixes = (".cu", ".cuh", ".cpp", ".h", ".hpp")
    folders = ("common", "days", "solutions")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    return sorted(path.relative_to(ROOT) for path in paths if path.suffix in suffixes)


def named_source(name: str, sources: list[Path]) -> Path:
    path = Path(os.path.relpath(Path(name).resolve(), ROOT))
    if path not in sources or path.suffix not in (".cu", ".cpp"):
        raise InputError(
            f"{name} is not a .cu or .cpp file of common/, days/ or solutions/; "
            "for a header, name a file that includes it"
        )
    return path


def script_commands() -> list[Command]:
    ruff = program("ruff")
    python = python_with(["mypy", "numpy-for-mypy", "pillow"])
    return [
        [program("shellcheck"), ".ci/run"],
        [ruff, "format", "--check", "scripts", *COMMANDS],
        [ruff, "check", "scripts", *COMMANDS],
        [python, "-m", "mypy", "scripts/cuda100", *COMMANDS],
    ]


def uses_of(path: Path) -> list[str]:
    """The optional components that a file needs. An exercise's half needs those of its solution."""
    solution = ROOT / "solutions" / f"{path.stem}.cu"
    is_half = path.parent.name == "exercises" and solution.exists()
    return components.named_in(facts_in(solution if is_half else ROOT / path))


def why_not_tidied(path: Path) -> str:
    return components.why_missing(str(path), uses_of(path), GPU)


def source_commands(paths: list[Path]) -> list[Command]:
    tidy = program("clang-tidy")
    commands: list[Command] = [[program("clang-format"), "--dry-run", "--Werror", *paths]]
    paths = [path for path in paths if not why_not_tidied(path)]
    return commands + [[tidy, "--quiet", *arguments] for arguments in tidy_arguments(paths)]


def rewritten(path: Path, suffix: str) -> Path:
    copy = SIMULATOR.folder / "lint" / path.with_suffix(suffix)
    copy.parent.mkdir(parents=True, exist_ok=True)
    text = output_of(SIMULATOR.binary("simcc"), "--rewrite", ROOT / path)
    if not copy.exists() or copy.read_text() != text:  # Another run may be reading it.
        copy.write_text(text)
    return copy


def tidy_arguments(paths: list[Path]) -> list[Command]:
    """clang-tidy cannot parse the toolkit's device headers, so it reads each .cu file as the
    simulator does: rewritten, line for line, and with the stand-in headers. That leaves out
    the days that need a GPU."""
    common = ROOT / "common"
    flags: Command = ["--", "-std=c++17", "-I", common, "-isystem", common / "sim/include"]
    flags += ["-isystem", f"{find_boost()}/include"] if find_boost() != Path("/usr") else []
    flags += ["-isystem", ROOT / ".deps/catch2/include", "-DCUDA100_PREBUILT"]
    settings = [f'-DCUDA100_{name}=""' for name in ("CLANG", "GCC_PREFIX", "SIM_INCLUDE")]
    arguments: list[Command] = [
        [path, *flags, *settings] if "sim" in path.parts else ["-p", GPU.folder, path]
        for path in paths
        if path.suffix == ".cpp"
    ]
    for header in ROOT.glob("common/kernels/*.cuh"):
        rewritten(header.relative_to(ROOT), ".cuh")
    flags[2:2] = ["-I", SIMULATOR.folder / "lint" / "common"]
    needs_toolkit = [day.folder.name for day in all_days() if day.why_not_simulated]
    for path in paths:
        if path.suffix != ".cu" or path.stem in needs_toolkit or path.parent.name in needs_toolkit:
            continue
        copy = rewritten(path, ".cpp")
        as_cuda = ["-D__CUDACC__", "-include", "cuda_runtime.h"]
        as_cuda += components.compile_flags(uses_of(path), SIMULATOR)
        arguments.append([NOT_FOR_KERNELS, copy, *flags, "-iquote", path.parent, *as_cuda])
    return arguments


def passes(command: Command) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    findings = EMPTY_DEFAULT.sub("", done.stdout)
    is_clean = done.returncode == 0 and MEMBER_CHECK not in findings
    if not is_clean:
        print(f"{Path(command[0]).name} failed:\n{findings}{done.stderr}", flush=True)
    return is_clean


def main(words: list[str]) -> int:
    parser = Parser("lint", __doc__)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="only run clang-format and clang-tidy, on these"
    )
    sources = all_sources()
    named = [named_source(name, sources) for name in parser.parse_args(words).files]
    # The compiler's warnings are a linter too.
    build(GPU, [] if named else ["toolkit_checks"], with_tests=True)
    build(SIMULATOR, ["simcc"], with_tests=True)
    commands = source_commands(named) if named else script_commands() + source_commands(sources)
    with ThreadPoolExecutor(cores()) as pool:
        verdicts = list(pool.map(passes, commands))
    reasons = [why for path in named or sources if (why := why_not_tidied(path))]
    for why in reasons:
        print(f"clang-tidy skipped: {why}")
    print(f"lint: {sum(verdicts)} of {len(verdicts)} checks are clean")
    if not all(verdicts):
        return WRONG
    return CANNOT_RUN if named and reasons else RIGHT


if __name__ == "__main__":
    run_command(main)
