"""Day 91 on the simulator, with stand-ins for NCCL and for further GPUs. That finds a missing wait,
or a stream of the wrong GPU. It proves nothing of real links, or of NCCL itself."""

import os
import subprocess
from pathlib import Path

import pytest

from cuda100 import ROOT
from cuda100.backends import SIMULATOR
from cuda100.days import find_day
from cuda100.own_file import compile_commands, prepare

pytestmark = pytest.mark.simulator_only


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    source, program = find_day("91").source, tmp_path_factory.mktemp("day091") / "multi_gpu"
    prepare(SIMULATOR, ["cuda100_harness"])
    flags = [f"-I{ROOT}/common/tests/pretend_gpus", "-DCUDA100_PREBUILT"]
    harness = [str(SIMULATOR.folder / "libcuda100_harness.a")]
    for command in compile_commands(source, program, SIMULATOR, flags, harness, uses=[]):
        subprocess.run(command, check=True)
    return program


def run(program, gpus, *words):
    environment = {**os.environ, "GPUS": str(gpus)}
    return subprocess.run([program, *words], env=environment, capture_output=True, text=True)


def test_it_is_right_on_any_number_of_gpus(program):
    runs = [(3, "--size", "2x3")]  # With the experiments.
    for gpus, size in [(1, "301x3"), (2, "301x5"), (4, "33x2"), (8, "9x1"), (2, "0")]:
        runs += [(gpus, "--size", size, "--variant", name) for name in ("hub", "ring", "nccl")]
    for words in runs:
        done = run(program, *words)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("gpu", [0, 2])
def test_a_refused_all_reduce_is_reported_with_its_group_closed(
    program: Path, monkeypatch: pytest.MonkeyPatch, gpu: int
) -> None:
    monkeypatch.setenv("FAILING_GPU", str(gpu))
    done = run(program, 3, "--size", "33x3", "--variant", "nccl")
    said = done.stdout + done.stderr
    assert done.returncode == 1, said
    assert "NCCL failed: invalid argument" in said
    assert "a group was left open" not in said
