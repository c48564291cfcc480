"""Files whose paths nvcc cannot take. They are only compiled, so these tests need no GPU."""

import subprocess

import pytest

from cuda100.backends import GPU
from cuda100.errors import ReportedError
from cuda100.machine import cuda_tool
from cuda100.own_file import make

pytestmark = pytest.mark.skipif(cuda_tool("nvcc") is None, reason="nvcc is missing")

PROGRAM = """#include "status.h"
__global__ void nothing() {}
int main() { return kStatus; }
"""


@pytest.fixture
def write(tmp_path):
    def source_at(name, header="constexpr int kStatus = 42;"):
        source = tmp_path / name
        source.parent.mkdir(exist_ok=True)
        source.write_text(PROGRAM)
        source.with_name("status.h").write_text(header)
        return source

    return source_at


@pytest.mark.parametrize("name", ["class/Lee, Al.cu", '5" disk/a.cu', "$HOME/`false`.cu"])
def test_it_is_compiled_with_the_header_beside_it(write, tmp_path, name):
    make(write(name), tmp_path / "program", GPU, fast=False, flags=[])
    assert subprocess.run(tmp_path / "program").returncode == 42


def test_errors_name_the_users_own_files(write, tmp_path, capsys):
    source = write("$HOME/Lee, Al.cu", header="this is no C++;")
    with pytest.raises(ReportedError):
        make(source, tmp_path / "program", GPU, fast=False, flags=[])
    messages = capsys.readouterr().err
    assert f"{source}(3): error" in messages
    assert f"{source.with_name('status.h')}(1): error" in messages


def test_the_copy_of_one_file_is_not_included_by_another(write, tmp_path):
    source = write("$HOME/a.cu")
    other = source.with_name("other.cu")
    source.write_text("int status();\nint main() { return status(); }\n")
    other.write_text("int status() { return 1; }\n")
    make(source, tmp_path / "program", GPU, fast=False, flags=[])
    source.write_text('#include "other.cu"\nint main() { return status(); }\n')
    other.write_text("int status() { return 42; }\n")
    make(source, tmp_path / "program", GPU, fast=False, flags=[])
    assert subprocess.run(tmp_path / "program").returncode == 42
