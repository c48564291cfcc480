"""Compiles a .cu file that is not a day, for either back end."""

import hashlib
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from cuda100 import ROOT, components
from cuda100.backends import SIMULATOR, Backend
from cuda100.build import build
from cuda100.days import facts_in
from cuda100.dependencies import locked
from cuda100.errors import RIGHT, WRONG, CannotRunError, ReportedError, say
from cuda100.machine import require_cuda_tool
from cuda100.nvcc_paths import NvccSource, plain_name

LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse")
SOURCE_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx")

Command = list[str | Path]


def text_of(source: Path) -> str:
    return source.read_text(encoding="utf-8", errors="replace")


def nvcc_flags(source: Path) -> list[str]:
    """Those after the file in its build line, or else the libraries whose headers it includes."""
    text = text_of(source)
    if line := re.search(r"^// Build: .*\.cu(.*)$", text, re.MULTILINE):
        return shlex.split(line[1])
    return [f"-l{name}" for name in LIBRARIES if re.search(rf"#\s*include\s*[<\"]{name}", text)]


def openmp_flags(source: Path) -> list[str]:
    """Programs call omp_get_wtime and its like. Their pragmas are ignored, as nvcc ignores them."""
    return ["-lgomp"] if re.search(r"#\s*include\s*[<\"]omp\.h", text_of(source)) else []


def companions(sources: list[Path], messages: str) -> list[Path]:
    """The other files of the first source's folder that define what the linker says is missing."""
    missing = set(re.findall(r"undefined reference to [`'](?:\w+::)*(\w+)", messages))
    homes: dict[str, Path] = {}
    for other in sorted(sources[0].parent.iterdir()):
        if other in sources or other.suffix not in SOURCE_SUFFIXES or not other.is_file():
            continue
        defined = set(re.findall(r"(\w+)\s*\([^;{}()]*\)[\s\w]*\{", text_of(other)))
        if "main" in defined:  # It is another program.
            continue
        for name in sorted(missing & defined):
            if homes.setdefault(name, other) != other:
                raise CannotRunError(
                    f"both {homes[name].name} and {other.name} define {name}; "
                    f"#include one of them in {sources[0].name}"
                )
    return sorted(set(homes.values()))


def prepare(backend: Backend, targets: list[str]) -> None:
    """Builds these targets, and what compile_commands needs."""
    if needed := targets + (["simcc", "cuda100_sim"] if backend is SIMULATOR else []):
        build(backend, needed)


def compile_commands(
    source: Path,
    program: Path,
    backend: Backend,
    flags: Sequence[str] = (),
    linked: Sequence[str] = (),
    fast: bool = False,
    others: Sequence[Path] = (),
    uses: list[str] | None = None,
) -> list[Command]:
    """The last of them links. `others` are further sources. `uses` are optional components, which
    are otherwise those that the source names."""
    uses = components.named_in(facts_in(source)) if uses is None else uses
    headers = components.compile_flags(uses, backend)
    sources = [source, *others]
    flags = [*flags, f"-I{ROOT / 'common'}"]
    linked = [*linked, *openmp_flags(source), *components.link_flags(uses, backend)]
    if backend is not SIMULATOR:
        linked_already = [components.COMPONENTS[name].flag for name in uses]
        options = ["-O3", "-lineinfo", *flags, *headers, *nvcc_flags(source)]
        options = [option for option in options if option not in linked_already]
        if not any(option.startswith("-gencode") for option in options):
            options.append("-arch=native")
        named = [word for each in sources for word in NvccSource(each, program).prepare()]
        return [[require_cuda_tool("nvcc"), *named, *linked, *options, "-o", program]]
    objects = {each: f"{program}-{each.name}.o" for each in sources}
    simcc: Command = [backend.binary("simcc"), *(["--fast"] if fast else [])]
    flags = [flag for flag in flags if flag.startswith(("-D", "-I", "-g0"))] + headers
    linker, *libraries = (backend.folder / "link-line.txt").read_text().splitlines()
    commands: list[Command] = [[*simcc, each, objects[each], *flags] for each in sources]
    return [*commands, [linker, *objects.values(), *linked, *libraries, "-pthread", "-o", program]]


def make(source: Path, program: Path, backend: Backend, fast: bool, flags: list[str]) -> None:
    """Adds the files beside the source, one round at a time, until the linker lacks nothing."""
    others: list[Path] = []
    while True:
        *compiles, link = compile_commands(source, program, backend, flags, (), fast, others)
        for command in compiles:
            if (status := subprocess.run(command, stdout=2, check=False).returncode) != RIGHT:
                raise ReportedError(status)
        done = subprocess.run(link, capture_output=True, text=True, errors="replace", check=False)
        messages = done.stdout + done.stderr
        if done.returncode == RIGHT or not (more := companions([source, *others], messages)):
            break
        others += more
    for each in (source, *others):
        messages = NvccSource(each, program).with_real_names(messages)
    if messages:
        say(messages.rstrip())
    if done.returncode != RIGHT:
        raise ReportedError(WRONG)


def compile_file(source: Path, backend: Backend, fast: bool, flags: list[str]) -> Path:
    """Returns the program, which is kept in the build folder so that a debugger can find it."""
    source = source.resolve()
    key = hashlib.sha256(f"{source} {fast} {flags}".encode()).hexdigest()[:8]
    program = backend.folder / "files" / f"{plain_name(source.stem)}-{key}"
    draft = program.with_name(f"{program.name}.new")  # An earlier run may still be running.
    with locked(program.with_name(f"{program.name}.lock")):
        prepare(backend, [])
        make(source, draft, backend, fast, flags)
        draft.replace(program)
    return program
