"""The network of shops that share blocks, with some shops opened into their books."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import blocks_in_several_books, read_blocks
from oakgall.ornaments.attribution.attribute import read_imprints
from oakgall.ornaments.attribution.result import Imprint
from oakgall.ornaments.links import bookplates_among
from oakgall.sources.books import edition_of
from oakgall.sources.imprints import Years

MAX_NODES, MAX_EDGES = 150, 400  # more make a tangle, which a program for networks handles better


@dataclass(frozen=True, slots=True)
class Node:
    """A shop, or one `book` of it. The books that name no printer are a shop with no name."""

    shop: str
    book: str = ""
    date: str = ""


@dataclass(frozen=True, slots=True)
class Edge:
    a: int  # places among the nodes
    b: int
    blocks: tuple[int, ...]
    same_edition: bool  # which is no evidence


@dataclass(frozen=True, slots=True)
class Network:
    nodes: list[Node]
    edges: list[Edge]  # the strongest first
    shops: dict[str, int]  # how many of each one's books share a block
    is_whole: bool  # no node or edge was left out as one too many


def read_network(folder: Path, opened: Container[str], years: Years | None, least: int) -> Network:
    """Return the links of at least so many blocks among the books of these years."""
    with Collection(folder).reading() as collection:
        imprints = {
            imprint.book.name: imprint
            for imprint in read_imprints(collection)
            if not years or (imprint.years and not imprint.years.gap_to(years))
        }
        blocks = read_blocks(collection, blocks_in_several_books(collection))
        bookplates = bookplates_among(collection, blocks)
    holders = {
        block.number: own
        for block in blocks
        if block.is_evidence
        and block.number not in bookplates
        and len(own := [imprints[name] for name in block.books if name in imprints]) > 1
    }
    return _network(holders, opened, least)


def _network(holders: dict[int, list[Imprint]], opened: Container[str], least: int) -> Network:
    def node_of(imprint: Imprint) -> Node:
        shop = imprint.printer.text
        return Node(shop, imprint.book.name, imprint.book.date) if shop in opened else Node(shop)

    weights = Counter(node for own in holders.values() for node in dict.fromkeys(map(node_of, own)))
    places = {node: place for place, (node, _) in enumerate(weights.most_common(MAX_NODES))}
    shared: dict[tuple[int, int], list[int]] = defaultdict(list)
    evident = set()
    for block, own in holders.items():
        editions = defaultdict(set)
        for imprint in own:
            if (place := places.get(node_of(imprint))) is not None:
                editions[place].add(edition_of(imprint.book))
        for a, b in combinations(sorted(editions), 2):
            shared[a, b].append(block)
            if len(editions[a] | editions[b]) > 1:
                evident.add((a, b))
    edges = [
        Edge(*pair, tuple(blocks), pair not in evident)
        for pair, blocks in shared.items()
        if len(blocks) >= least
    ]
    edges.sort(key=lambda edge: -len(edge.blocks))
    is_whole = len(weights) <= MAX_NODES and len(edges) <= MAX_EDGES
    return Network(list(places), edges[:MAX_EDGES], _count_books(holders.values()), is_whole)


def _count_books(holders: Iterable[list[Imprint]]) -> dict[str, int]:
    shops = {imprint.book.name: imprint.printer.text for own in holders for imprint in own}
    return dict(Counter(shops.values()).most_common())
