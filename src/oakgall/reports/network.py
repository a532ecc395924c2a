"""The books and the blocks that they share, as GraphML for Gephi, Cytoscape and the like."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import networkx as nx

from oakgall.ornaments.sharing import Link
from oakgall.records.books import Book
from oakgall.reports.listings import block_numbers, books_table

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_network(books: Sequence[Book], links: Iterable[Link], path: Path) -> None:
    """Write a node for each book, and an edge weighted by its blocks for each pair that shares any."""
    graph = nx.Graph()
    table = books_table(books)
    nodes = {book.name: f"n{place}" for place, book in enumerate(books, start=1)}
    for book, row in zip(books, table.rows, strict=True):
        details = {"label": book.name, **dict(zip(table.columns, row, strict=True))}
        known = {_legal(key): _legal(value) for key, value in details.items() if value not in (None, "")}
        graph.add_nodes_from([(nodes[book.name], known)])
    for link in links:
        ends = nodes[link.a.name], nodes[link.b.name]
        graph.add_edge(
            *ends, weight=len(link.blocks), blocks=block_numbers(link), same_edition=link.same_edition
        )
    with path.open("wb") as file:
        nx.write_graphml_xml(graph, file)


def _legal(value: object) -> object:
    return _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value
