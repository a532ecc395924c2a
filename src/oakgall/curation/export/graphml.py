"""The books and the blocks that they share, as GraphML for Gephi, Cytoscape and the like.

It is written an element at a time, since the millions of links of a large collection make no tree in memory.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from oakgall.curation.listings import books_table
from oakgall.ornaments.links import Link, block_numbers
from oakgall.sources.books import Book

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EDGE_KEYS = {"weight": "long", "blocks": "string", "same_edition": "boolean"}


def write_graphml(books: Sequence[Book], links: Iterable[Link], path: Path) -> None:
    """Write a node for each book, and an edge weighted by its blocks for each pair that shares any."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _lines(books, links))


def _lines(books: Sequence[Book], links: Iterable[Link]) -> Iterator[str]:
    details = _details(books)
    types = {
        name: "long" if isinstance(value, int) else "string"
        for detail in details
        for name, value in detail.items()
    }
    keys = {name: f"d{place}" for place, name in enumerate(types)}
    nodes = {book.name: f"n{place}" for place, book in enumerate(books, start=1)}
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield from (_key(keys[name], "node", name, kind) for name, kind in types.items())
    yield from (_key(name, "edge", name, kind) for name, kind in _EDGE_KEYS.items())
    yield '<graph edgedefault="undirected">'
    for book, described in zip(books, details, strict=True):
        values = {keys[name]: escape(_legal(str(value))) for name, value in described.items()}
        yield f'<node id="{nodes[book.name]}">{_data(values)}</node>'
    for link in links:
        said = (str(len(link.blocks)), block_numbers(link), str(link.same_edition).lower())
        ends = f'source="{nodes[link.a.name]}" target="{nodes[link.b.name]}"'
        yield f"<edge {ends}>{_data(dict(zip(_EDGE_KEYS, said, strict=True)))}</edge>"
    yield "</graph>"
    yield "</graphml>"


def _details(books: Sequence[Book]) -> list[dict[str, object]]:
    """Return what the catalogue says of each book, less the blanks."""
    table = books_table(books)
    # Programs show `label` on a node, in any letter case.
    columns = [f"catalogue_{name}" if name.casefold() == "label" else name for name in table.columns]
    described = (
        {"label": book.name, **dict(zip(columns, row, strict=True))}
        for book, row in zip(books, table.rows, strict=True)
    )
    return [
        {_legal(name): value for name, value in details.items() if value not in (None, "")}
        for details in described
    ]


def _key(key: str, owner: str, name: str, kind: str) -> str:
    return f'<key id="{key}" for="{owner}" attr.name={quoteattr(name)} attr.type="{kind}"/>'


def _data(escaped: Mapping[str, str]) -> str:
    return "".join(f'<data key="{key}">{text}</data>' for key, text in escaped.items())


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
