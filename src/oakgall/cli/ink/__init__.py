"""The `ink` commands."""

import typer

from oakgall.cli.ink import compare, evaluate, ink_type, mask, survey, view
from oakgall.cli.overview import Summaries

app = typer.Typer(
    cls=Summaries,
    help="Map a leaf by ink, compare passages, or see what fades in infrared.",
    no_args_is_help=True,
)
app.add_typer(compare.app)
app.add_typer(ink_type.app)
app.add_typer(survey.app)
app.add_typer(mask.app)
app.add_typer(view.app)
app.add_typer(evaluate.app)
