"""Which shops and books share blocks."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from oakgall.ornaments.links import links_table, read_links
from oakgall.ornaments.network import Network, read_network
from oakgall.sources.imprints import Years
from oakgall.workbench.parameters import FiltersGiven
from oakgall.workbench.responses import BenchGiven, render

pages = APIRouter(prefix="/answers")
api = APIRouter(tags=["Answers"])

MAX_LISTED = 1000  # pairs of books


@pages.get("/network")
def network_page(request: Request) -> HTMLResponse:
    return render(request, "answers/network.html")


@pages.get("/links")
def links_page(request: Request, bench: BenchGiven) -> HTMLResponse:
    links = read_links(bench.folder)
    return render(request, "answers/links.html", links=list(islice(links, MAX_LISTED)), total=len(links))


@api.get("/network")
def network(
    bench: BenchGiven,
    filters: FiltersGiven,
    opened: Annotated[list[str] | None, Query()] = None,
    least: Annotated[int, Query(ge=1)] = 1,
) -> Network:
    """Give the shops that share at `least` so many blocks in some years, and the books of those `opened`."""
    years = Years(filters.earliest, filters.latest) if filters.earliest or filters.latest else None
    return read_network(bench.folder, opened or (), years, least)


@api.get("/links")
def links(
    bench: BenchGiven, limit: Annotated[int | None, Query(ge=1, lt=2**62)] = None
) -> list[dict[str, object]]:
    """List every two books that share a block, or the first `limit` of them, those that share most first."""
    return links_table(islice(read_links(bench.folder), limit)).as_dicts()
