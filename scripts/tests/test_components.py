"""Optional components: finding them, and doing without."""

import pytest

from cuda100 import bench, components, run
from cuda100.backends import SIMULATOR
from cuda100.days import all_days
from cuda100.dependencies import program
from cuda100.errors import CANNOT_RUN, CannotRunError, CommandError
from cuda100.exercises.catalogue import all_exercises
from cuda100.exercises.check import Conditions, Status, run_grader
from cuda100.testing import command


def test_a_build_folder_notices_what_comes_and_goes(tmp_path, monkeypatch, backend):
    wheel = tmp_path / "root" / "a wheel"
    monkeypatch.setenv("NCCL_ROOT", str(wheel))

    def survey(mode):
        modes = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}={mode}" for kind in ("INCLUDE", "LIBRARY")]
        root = f"-DCMAKE_FIND_ROOT_PATH={wheel.parent}"
        return components.survey(program("cmake"), tmp_path, root, *modes)

    assert survey("ONLY") == {"OpenCL": None, "MPI": None, "NCCL": None}
    header, library = wheel / "include/nccl.h", wheel / "lib/libnccl.so.2"
    for path in (header, library):
        path.parent.mkdir(parents=True)
        path.touch()
    found = survey("BOTH")
    assert found["NCCL"] == components.Found([str(header.parent)], [], [library])
    for name in ("OpenCL", "MPI"):
        assert bool(found[name]) == bool(components.find(name, backend))
    library.unlink()
    assert survey("ONLY")["NCCL"] is None


def test_an_unknown_name_is_refused():
    assert components.named_in({"Uses": "MPI, NCCL (a reason)"}) == ["MPI", "NCCL"]
    with pytest.raises(CommandError, match="OpenGL"):
        components.named_in({"Uses": "OpenGL"})


@pytest.fixture
def nothing_found(monkeypatch):
    monkeypatch.setattr(components, "find", lambda name, backend: None)
    monkeypatch.setattr(bench, "require_card", lambda: None)
    monkeypatch.delenv("CUDA100_PRESET", raising=False)


@pytest.mark.parametrize(
    "number", [str(day.number) for day in all_days() if day.uses and not day.why_not_simulated]
)
def test_a_day_that_lacks_one_is_skipped_with_the_cure(nothing_found, capsys, number):
    with pytest.raises(CannotRunError, match="sudo apt install"):
        run.main([number, "--backend", "cpu"])
    for main, words in (
        (command.main, ["--backend", "cpu"]),
        (command.main, ["--standalone"]),
        (bench.main, []),
    ):
        capsys.readouterr()
        assert main([number, *words]) == CANNOT_RUN
        assert "sudo apt install" in capsys.readouterr().out


def test_only_exercises_that_lack_one_are_skipped(nothing_found):
    for exercise in all_exercises():
        if exercise.day.why_not_simulated:
            continue
        assert bool(exercise.why_not_on(SIMULATOR)) == bool(exercise.uses)
        if exercise.uses:
            result = run_grader(exercise, exercise.source, Conditions(SIMULATOR))
            assert result.status is Status.UNSUPPORTED
            assert "sudo apt install" in result.reason


def test_ci_installs_only_what_is_missing_and_fails_if_it_cannot(tmp_path, monkeypatch):
    def stand_in(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    stand_in("sudo", 'exec "$@"')
    stand_in("dpkg-query", 'case "$*" in *openmpi*) printf "install ok installed";; esac')
    stand_in("apt-get", f'echo "$@" >> "{tmp_path}/log"')
    assert components.main(["OpenCL", "MPI"]) == 0
    last = (tmp_path / "log").read_text().splitlines()[-1]
    assert last.endswith("--no-install-recommends ocl-icd-opencl-dev pocl-opencl-icd")
    stand_in("apt-get", "exit 100")
    assert components.main(["MPI"]) == 0
    with pytest.raises(CannotRunError, match="sudo apt install ocl-icd"):
        components.main(["OpenCL"])
