"""Exit 1 says that a gate was not met, so every fault exits 2, with one line."""

import os
import subprocess
import sys

import pytest

import grasscard
from grasscard.cli import main


class Panic(BaseException):
    pass


@pytest.mark.parametrize(
    ("fault", "words"),
    [(KeyError("k"), "KeyError"), (Panic("at\nline"), "Panic: at)"), (MemoryError(), "memory")],
)
def test_an_unforeseen_fault(fault, words, monkeypatch, capsys):
    def fail(*args, **options):
        raise fault

    monkeypatch.setattr(grasscard, "grass_report", fail)
    assert main(["report", "--example", "--min-quality", "0.9"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


@pytest.mark.parametrize(("stream", "words"), [("stdin", "input"), ("stdout", "output")])
def test_a_closed_stream(stream, words, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        assert main(["report", "-"]) == 2
    assert f"standard {words}: it is closed" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk():
    code = "import sys; from grasscard.cli import main; sys.exit(main(['--version']))"
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [sys.executable, "-c", code], stdout=full, stderr=subprocess.PIPE, env=buffered
        )
    assert done.returncode == 2
    assert done.stderr == b"error: Cannot use the output: No space left on device.\n"
