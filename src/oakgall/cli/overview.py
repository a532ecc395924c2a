"""The list of commands in `oakgall --help`, by what they are for."""

from typing import Any

from typer.core import TyperGroup

PURPOSES = {
    "Start": ("demo", "serve", "shortcut", "add"),
    "Ask about ornaments": ("attribute", "wear", "search", "compare"),
    "Ask about inks": ("ink",),
    "List and publish": ("books", "pages", "impressions", "blocks", "report", "export"),
    "Correct and maintain": ("review", "decide", "divide", "remove", "check"),
    "Study the methods": ("layers", "evaluate"),
}
WHOLE_SENTENCE = 200  # characters; the default cuts a summary off at the terminal's edge


class Summaries(TyperGroup):
    """Commands, each with the whole first sentence of its help."""

    def sections(self) -> dict[str, tuple[str, ...]]:
        return {"Commands": tuple(self.commands)}

    # Typer has kept the types of these two in a private module since it stopped using Click's.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in self.sections().items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(WHOLE_SENTENCE))
                        for name in names
                    ]
                )


class Overview(Summaries):
    def sections(self) -> dict[str, tuple[str, ...]]:
        return PURPOSES
