"""Write commands.md and library.md from the program's own help and docstrings."""

import dataclasses
import enum
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import typer

import oakgall
from oakgall.cli.main import app
from oakgall.reports.figures import Plotted

DOCS = Path(__file__).parent
COMMON = ("collection", "format", "output", "jobs")

COMMANDS = """# Commands

`docs/write_references.py` writes this page from `oakgall --help`.

| Option | Does |
|---|---|
| `-c FOLDER`, or `OAKGALL_COLLECTION` | names the collection; by default `./oakgall-collection` |
| `--format table\\|csv\\|json`, `-o FILE` | a listing's form, and its file: `.csv`, `.json` or `.xlsx` |
| `-j N` | limits the cores; by default all are used |

Data goes to standard output, and progress and warnings to standard error. In CSV, text that starts with
`=`, `+`, `-` or `@` gets an apostrophe before it, so that no spreadsheet runs it. JSON is exact.
A table that is too wide for the terminal leaves out its empty columns, and puts the widest beneath each row.

| Exit status | Means |
|---|---|
| 0 | all is done |
| 1 | some input failed: it is named, and the rest is done |
| 2 | wrong usage |
| 130 | stopped by Ctrl-C |
"""

LIBRARY = """# The library

Everything here is in `import oakgall`. Each function does what its command does, and returns frozen records.
Errors that users should see are `OakgallError`s. Scripts and notebooks need no `__main__` guard.
[The guides](../README.md#manual) and [Notebooks](notebooks.md) have examples.
`docs/write_references.py` writes this page.

| Argument | Is |
|---|---|
| `Location` | a path or a string |
| `ImageLike` | a file's `Location`, a PIL image, or an array of rows x columns, grey or RGB |
| `QueryLike` | an `ImageLike`, a `Page`, an `Impression` or its number, a `Match` or a `Block` |
| `CaptureLike` | an `ImageLike`, a dict of them by wavelength, a `Page`, a `Capture`, or a capture's name |
| `RegionsLike` | a table's `Location`, or a list of `Region`s, `Box`es or a survey's passages |
| `Progress` | a function that is called with a step's name, how many are done, and the total |
"""
ALIASES = ("QueryLike", "CaptureLike", "RegionsLike", "ImageLike", "Location")  # each before those in it


def each_command(command, words: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    if children := getattr(command, "commands", None):
        for name, child in children.items():
            yield from each_command(child, (*words, name))
    else:
        yield words, command


def command_section(words: tuple[str, ...], command) -> Iterator[str]:
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    common = [option for option in options if option.name in COMMON and is_usual(option)]
    usage = [
        "oakgall",
        *words,
        *map(argument_name, arguments),
        *(f"[{min(option.opts, key=len)}]" for option in common),
    ]
    yield from ("", f"## {' '.join(words)}", "", f"`{' '.join(usage)}`", "", inspect.cleandoc(command.help))
    rows = [(argument_name(argument), argument) for argument in arguments if argument.help]
    rows += [(option_name(option), option) for option in options if option not in common]
    if rows:
        yield from ("", "| | |", "|---|---|")
    for name, given in rows:
        yield f"| `{name}` | {given.help or ''}{default_of(given)} |"


def is_usual(option) -> bool:
    return option.name != "output" or (option.default is None and not option.required)


def argument_name(argument) -> str:
    name = (argument.metavar or argument.name).upper() + "..." * (argument.nargs == -1)
    return name if argument.required else f"[{name}]"


def option_name(option) -> str:
    name = ", ".join([*option.opts, *option.secondary_opts])
    return name if option.is_flag else f"{name} {option.metavar or option.name.upper()}".replace("|", "\\|")


def default_of(parameter) -> str:
    default = parameter.default
    if isinstance(default, enum.Enum):
        choices = ", ".join(f"`{choice.value}`" for choice in type(default))
        return f" One of {choices}; by default `{default.value}`."
    return f" By default `{default}`." if default and default is not True else ""


def signature(name: str, function) -> str:
    """Return a definition as it would be written, with types by their short names."""
    found = inspect.signature(function)
    parts = [str(parameter) for parameter in found.parameters.values() if parameter.name != "self"]
    if keywords := [
        parameter for parameter in found.parameters.values() if parameter.kind is parameter.KEYWORD_ONLY
    ]:
        parts.insert(parts.index(str(keywords[0])), "*")
    parts, returned = (
        [short(part) for part in parts],
        short(inspect.formatannotation(found.return_annotation)),
    )
    line = f"def {name}({', '.join(parts)}) -> {returned}"
    return line if len(line) <= 100 else f"def {name}(\n    " + ",\n    ".join(parts) + f",\n) -> {returned}"


def short(text: str) -> str:
    for alias in ALIASES:
        spelt = inspect.formatannotation(getattr(oakgall, alias))
        text = text.replace(spelt, alias).replace(spelt.removeprefix("Union[").removesuffix("]"), alias)
    for pattern, plain in (
        (r"\b(?:[A-Za-z_0-9]+\.)+(?=[A-Z])(?<!Method\.)(?<!Unit\.)", ""),
        (r"Callable\[\[str, int, int\], None\] = <function .*>", "Progress = silent"),
        (r"(?:Posix|Windows)Path\(('.*')\)", r"\1"),
        (r"<\w+\.\w+: ('[^']*')>", r"\1"),
    ):
        text = re.sub(pattern, plain, text)
    return text


def function_section(name: str, function) -> Iterator[str]:
    yield from ("", f"### {name}", "", "```python", signature(name, function), "```", "")
    yield inspect.getdoc(function) or ""


def class_section(name: str, kind: type) -> Iterator[str]:
    said = kind.__doc__ if kind.__doc__ and not kind.__doc__.startswith(f"{name}(") else ""
    inherited = vars(Plotted) if issubclass(kind, Plotted) else {}
    members = {key: member for key, member in {**vars(kind), **inherited}.items() if not key.startswith("_")}
    if issubclass(kind, enum.Enum):
        parts = [choice.value for choice in kind]
    elif dataclasses.is_dataclass(kind):
        parts = [field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")]
        parts += [key for key, member in members.items() if isinstance(member, property)]
        parts += [f"{key}()" for key, member in members.items() if inspect.isfunction(member)]
    else:
        parts = [f"{key}()" for key, member in members.items() if inspect.isfunction(member)]
    summary = " ".join(said.split("\n\n")[0].split())
    yield f"| `{name}` | {summary} | {', '.join(f'`{part}`' for part in parts)} |"


def library_page() -> Iterator[str]:
    public = {name: getattr(oakgall, name) for name in sorted(oakgall.__all__)}
    yield from (LIBRARY, "## Functions")
    for name, value in public.items():
        if inspect.isfunction(value):
            yield from function_section(name, value)
    yield from ("", "## What `decide` returns", "")
    for name, value in vars(oakgall.Decider).items():
        if inspect.isfunction(value) and not name.startswith("_"):
            arguments = ", ".join(list(inspect.signature(value).parameters)[1:])
            yield f"- `{name}({arguments})`: {' '.join((value.__doc__ or '').split())}"
    yield from ("", "## Records and errors", "", "| Class | Is | Has |", "|---|---|---|")
    for name, value in public.items():
        if inspect.isclass(value):
            yield from class_section(name, value)


def main() -> None:
    sections = (command_section(*entry) for entry in each_command(typer.main.get_command(app)))
    commands = [COMMANDS.rstrip(), *(line for section in sections for line in section)]
    for name, lines in (("commands.md", commands), ("library.md", library_page())):
        (DOCS / name).write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    main()
