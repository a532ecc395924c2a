"""Messages in the workbench's words. The library's own name commands and options, which it does not have."""

import re

_IN_THE_WORKBENCH = {
    "`oakgall check --rebuild`": "“Rebuild the database” on the “Check” page",
    "`oakgall check`": "“Check”",
    "`oakgall decide export`": "“Export for a colleague”",
    "--aligned": "“Aligned already”",
    "--bands": "“A bands table”",
    "--dark": "“Dark frame”",
    "--first": "“Most books from a IIIF collection”",
    "--infrared": "the infrared photograph",
    "--leave-out": "“Leave out”",
    "--pace": "number of “Requests a minute”",
    "--refresh": "“Fetch manifests again”",
    "--regions": "“Draw a region”",
    "--visible": "the visible photograph",
    "--white": "“White frame”",
    "--zones": "the ALTO or PAGE files",
    "Run the command again": "Do the same again",
    "run the command again": "do the same again",
}
_TERM = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, _IN_THE_WORKBENCH))})(?![\w-])")


def reworded(message: str) -> str:
    """Name the workbench's views and controls where a message names a command or an option."""
    return _TERM.sub(lambda term: _IN_THE_WORKBENCH[term[0]], message)
