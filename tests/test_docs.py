"""The manual says what the program does."""

import inspect
import re
import shlex
from pathlib import Path

import pytest
import typer

import oakgall
from oakgall.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[bt]*/README.md")]
PROGRAM = typer.main.get_command(app)


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands_in(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines())
    return [words[1:] for words in lines if words[:1] == ["oakgall"]]


def each_command(command=PROGRAM, words=()):
    for name, child in getattr(command, "commands", {}).items():
        yield from (
            each_command(child, (*words, name)) if hasattr(child, "commands") else [((*words, name), child)]
        )


def options_of(command):
    return {
        name
        for parameter in command.params
        for name in (*parameter.opts, *parameter.secondary_opts)
        if name[0] == "-"
    }


@pytest.mark.slow
@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda page: page.name)
def test_a_guide_runs_and_prints_what_it_shows(guide, demo, monkeypatch, capsys):
    monkeypatch.chdir(demo.parent)
    names = {}
    for language, code in blocks_of(guide):
        if language == "text":
            printed = " ".join(" ".join(capsys.readouterr()).split())
            assert [line for line in code.splitlines() if " ".join(line.split()) not in printed] == []
            continue
        capsys.readouterr()
        if language == "python":
            exec(code, names)
        elif language == "sh":
            assert commands_in(code), code
            for words in commands_in(code):
                assert not app(words, standalone_mode=False), words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_option_and_function_that_a_page_shows_exists(page):
    known = dict(each_command())
    for language, code in blocks_of(page):
        if language == "python":
            assert set(re.findall(r"\boakgall\.(\w+)\(", code)) <= set(oakgall.__all__)
        for words in commands_in(code) if language == "sh" else ():
            command = known.get(tuple(words[:1])) or known.get(tuple(words[:2]))
            assert command or words[0] in ("--help", "--version"), words
            assert not command or {word for word in words if word.startswith("-")} <= options_of(command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings
            }


def test_the_references_have_every_command_option_function_and_argument():
    """If this fails, run docs/write_references.py."""
    commands, library = ((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "library.md"))
    for words, command in each_command():
        section = commands.split(f"\n## {' '.join(words)}\n")[1].split("\n## ")[0]
        for parameter in command.params:
            assert any(
                name.lower() in section.lower() for name in (*parameter.opts, parameter.metavar or "\0")
            )
    for name in oakgall.__all__:
        if not inspect.isfunction(public := getattr(oakgall, name)):
            assert f"| `{name}` |" in library
        else:
            definition = library.split(f"\ndef {name}(")[1].split("```")[0]
            assert all(f"{argument}:" in definition for argument in inspect.signature(public).parameters)
