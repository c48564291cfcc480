"""Getting dependencies and detecting the card, on a machine made of stand-in programs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cuda100 import ROOT, dependencies, machine
from cuda100.errors import CannotRunError


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """Empties PATH and .deps, and returns a function that puts a shell script on PATH."""
    environment = tmp_path / "deps" / "environment"
    monkeypatch.setattr(dependencies, "ENVIRONMENT", environment)
    monkeypatch.setattr(dependencies, "ENVIRONMENT_PYTHON", environment / "bin" / "python")
    monkeypatch.setenv("PATH", str(tmp_path))

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return add


def test_an_installed_program_is_used_if_it_is_new_enough(fake):
    cmake = fake("cmake", "echo cmake version 3.25.1")
    assert dependencies.program("cmake") == cmake
    fake("cmake", "echo cmake version 3.22.1")
    assert dependencies.find_program("cmake") is None


def test_micromamba_is_preferred_to_pip_and_both_get_the_pin(fake):
    assert dependencies.install_commands(["cmake"])[-1][1:4] == ["-m", "pip", "install"]
    assert dependencies.install_commands(["cmake"])[-1][-1] == "cmake==3.31.6"
    micromamba = fake("micromamba", "")
    [command] = dependencies.install_commands(["cmake"])
    assert (command[0], command[-1]) == (str(micromamba), "cmake==3.31.6")


def test_offline_the_error_is_one_line_with_the_command(fake):
    fake("micromamba", "echo no network; exit 1")
    with pytest.raises(CannotRunError, match=r"run: \S*micromamba create .* cmake==3\.31\.6$"):
        dependencies.program("cmake")


def test_a_new_numpy_will_do_for_the_scripts_but_not_for_mypy(fake):
    """matplotlib and SciPy bring the latest along, whose stubs are for a later Python."""
    python = fake("python", "echo 2.5.4")
    assert dependencies.package_version(python, "numpy") == (2, 5, 4)
    assert dependencies.package_version(python, "numpy-for-mypy") is None
    assert dependencies.install_commands(["numpy-for-mypy"])[-1][-1] == "numpy==2.2.6"


def test_a_file_in_the_users_folder_hides_no_package(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('this shadows a library')")
    monkeypatch.chdir(tmp_path)
    assert dependencies.package_version(Path(sys.executable), "numpy")


def test_a_file_in_the_users_folder_does_not_stand_in_for_an_installer(fake, tmp_path, monkeypatch):
    (tmp_path / "venv.py").write_text("raise SystemExit('this shadows a library')")
    monkeypatch.chdir(tmp_path)
    dependencies.run_installer(["help"], [[sys.executable, "-m", "venv", "--help"]])
    assert "usage: " in (tmp_path / "deps/install.log").read_text()


def test_cards(fake):
    assert machine.cards() == []
    fake("nvidia-smi", "echo 'Tesla T4, 7.5, 550.54.15'")
    assert machine.cards() == [machine.Card("Tesla T4", "7.5", "550.54.15")]


CMAKE = shutil.which("cmake") or dependencies.ENVIRONMENT / "bin" / "cmake"


@pytest.mark.parametrize(
    ("nvidia_smi", "expected"),
    [
        ("echo 8.9; echo 8.9; echo 7.5", "89-real;75-real"),
        ("echo 12.0", "75-virtual"),
        ("echo Driver/library version mismatch, 550.5; exit 18", "75-real;80-real;90"),
    ],
)
def test_architectures_follow_the_card(fake, tmp_path, nvidia_smi, expected):
    fake("nvidia-smi", nvidia_smi)
    nvcc = fake("nvcc", "echo sm_75 sm_89 sm_90")
    script = tmp_path / "detect.cmake"
    script.write_text(
        "cmake_minimum_required(VERSION 3.25)\n"
        f'include("{ROOT}/common/cmake/Architectures.cmake")\n'
        'cuda100_detect_architectures(found)\nmessage("${found}")\n'
    )
    command = [CMAKE, f"-DCMAKE_CUDA_COMPILER={nvcc}", "-P", script]
    assert subprocess.run(command, capture_output=True, text=True).stderr.strip() == expected
