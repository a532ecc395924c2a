import typer
from typer.testing import CliRunner

from oakgall.cli.main import app


def test_help_lists_every_command_once():
    lines = CliRunner().invoke(app, ["--help"]).output.splitlines()
    listed = [
        line.split()[0] for line in lines if line.startswith("  ") and line[2].islower() and "  " in line[2:]
    ]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
