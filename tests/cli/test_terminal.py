"""What Windows does differently, brought about on any system."""

import os
import subprocess
import sys

import pytest

import oakgall
from oakgall.cli import main
from oakgall.cli.terminal import expand_wildcards


def test_only_stars_and_question_marks_are_wildcards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRICE", "3")
    for name in ("Tome 1 a.png", "Tome [1] b.png", "Tome [1] a.png"):
        (tmp_path / name).touch()
    assert expand_wildcards(["Tome [1] *.png"]) == ["Tome [1] a.png", "Tome [1] b.png"]
    as_typed = ["Tome [1] a.png", "Plantin?", "$PRICE", "~1550", ""]
    assert expand_wildcards(as_typed) == as_typed


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    command = [sys.executable, "-m", "oakgall", "shortcut", "Київ é"]
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "capture_output": True}
    assert "Київ é" in subprocess.run(command, check=False, **settings).stderr.decode()
    (tmp_path / "Київ é").mkdir()
    assert "Київ é" in subprocess.run(command, check=True, **settings).stdout.decode()


@pytest.mark.slow
def test_a_command_needs_no_standard_streams(crop_book, collection):
    program = "import sys, oakgall.__main__ as m; sys.stdin = sys.stdout = sys.stderr = None; m.main()"
    book = crop_book("a", f1=(1, 0))
    subprocess.run([sys.executable, "-c", program, "add", book, "--crops", "-c", collection], check=True)
    assert len(oakgall.impressions(collection=collection)) == 1


def test_a_file_that_another_program_holds_is_named(monkeypatch, capsys):
    def refuse(*_, **__):
        raise PermissionError(13, "Access is denied", "1f.part", None, "blocks.csv")

    monkeypatch.setattr(main, "app", refuse)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    with pytest.raises(SystemExit, match="1"):
        main.main()
    assert "blocks.csv is open in another program" in capsys.readouterr().err


def test_a_launcher_made_under_pythonw_has_a_window(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "Scripts/pythonw.exe")
    assert b"Scripts/python.exe" in oakgall.shortcut(tmp_path).read_bytes()
