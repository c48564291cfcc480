"""What this machine has: the CUDA Toolkit, its tools, and a card."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cuda100.errors import CannotRunError

OLDEST_CARD = 7.5
TOOLKIT_ADVICE = (
    "install CUDA Toolkit 12.0 or later (Ubuntu 24.04: sudo apt install nvidia-cuda-toolkit)"
)


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    """What a command prints; empty if it is missing, fails or hangs."""
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=60, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout


def version_of(program: str | Path) -> tuple[int, ...]:
    """The first dotted number in its --version; empty if there is none."""
    found = re.search(r"\d+(\.\d+)+", output_of(program, "--version"))
    return tuple(map(int, found[0].split("."))) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def cuda_tool(name: str) -> Path | None:
    """A program of the toolkit, whose folder is often not on PATH."""
    folders = [Path(os.environ["CUDACXX"]).parent] if "CUDACXX" in os.environ else []
    folders += map(Path, os.get_exec_path())
    folders += [Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def require_cuda_tool(name: str) -> Path:
    tool = cuda_tool(name)
    if tool is None:
        raise CannotRunError(f"{name} is missing; {TOOLKIT_ADVICE}")
    return tool


@dataclass(frozen=True)
class Card:
    name: str
    capability: str
    driver: str


def cards() -> list[Card]:
    query = "--query-gpu=name,compute_cap,driver_version"
    lines = output_of("nvidia-smi", query, "--format=csv,noheader").splitlines()
    return [Card(*line.rsplit(", ", 2)) for line in lines if line.count(", ") >= 2]


def why_no_gpu() -> str:
    """Empty if there is a card that the course supports, and a compiler for it."""
    found = cards()
    if not found:
        return "nvidia-smi shows no GPU"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides the GPU"
    if re.fullmatch(r"\d+\.\d", found[0].capability) and float(found[0].capability) < OLDEST_CARD:
        return f"the {found[0].name} is older than compute capability {OLDEST_CARD}"
    nvcc = cuda_tool("nvcc")
    if nvcc is None or version_of(nvcc) < (12,):
        return "there is no nvcc of CUDA 12 or later"
    if version_of(nvcc) >= (13,) and re.match(r"[1-4]|5[0-7]", found[0].driver):
        return "the driver is too old for CUDA 13"
    return ""


def require_card() -> None:
    if not cards():
        raise CannotRunError("this needs a GPU, and nvidia-smi shows none; see scripts/doctor")


def cores() -> int:
    return len(os.sched_getaffinity(0))
