"""Find the commands, functions and views that this benchmark leaves out."""

import inspect
from collections.abc import Iterator

import tasks
import typer
import views

import oakgall
from oakgall.cli.main import app
from oakgall.workbench.app import view_modules


def left_out() -> list[str]:
    typed = [f"{task.command} " for task in tasks.TASKS]
    commands = [
        name
        for name in _commands(typer.main.get_command(app))
        if not any(one.startswith(f"{name} ") for one in typed)
    ]
    functions = [name for name in oakgall.__all__ if inspect.isfunction(getattr(oakgall, name))]
    functions += [f"decide.{name}" for name in vars(oakgall.Decider) if _is_method(name)]
    called = {task.function for task in tasks.TASKS} | {"decide"}
    missing = [*commands, *(f"{name}()" for name in functions if name not in called), *_unvisited()]
    return [name for name in missing if name.removesuffix("()") not in tasks.ELSEWHERE | views.ELSEWHERE]


def _is_method(name: str) -> bool:
    return not name.startswith("_") and inspect.isfunction(getattr(oakgall.Decider, name))


def _commands(group, prefix: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        yield from _commands(command, f"{prefix}{name} ") if hasattr(command, "commands") else [prefix + name]


def _unvisited() -> Iterator[str]:
    asked = [view.name.partition("?")[0] for view in views.VIEWS]
    for module in view_modules():
        for router, prefix in (("pages", ""), ("api", "/api")):
            for route in getattr(getattr(module, router, None), "routes", ()):
                start = f"{min(route.methods)} {prefix}"
                paths = (one.removeprefix(start) for one in asked if one.startswith(start))
                if not any(map(route.path_regex.match, paths)):
                    yield start + route.path
