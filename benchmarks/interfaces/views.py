"""The views of the workbench. They are asked in order, and a later one may use what an earlier one made."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class View:
    name: str  # the method, and the address with {key} and the like from earlier answers
    body: dict[str, object] | Path | None = None
    small_only: bool = False
    needed: bool = False  # by later views, so it is asked even if it was not chosen


def get(*addresses: str) -> list[View]:
    return [View(f"GET {address}") for address in addresses]


def decide(action: str, *, small_only: bool = False, **body: object) -> View:
    return View(f"POST /api/decisions/{action}", body, small_only)


FILTERS = (
    "",
    "offset=400",
    "printer=Printer 0",
    "earliest=1520&latest=1525",
    "kind=initial&letter=none",
    "text=7",
)
LISTS = ("/books", "/books/pages", "/blocks")
BOX = {"x": 190, "y": 290, "width": 420, "height": 420}

BROWSING = get(
    *(f"{path}?{query}".rstrip("?") for path in LISTS for query in FILTERS),
    *(
        "/",
        "/add",
        "/check",
        "/reference",
        "/api/folders?path=.",
        "/api/filters",
        "/api/books",
        "/api/pages",
        "/api/blocks",
    ),
    *("/blocks?order=impressions", "/blocks?order=books", "/blocks/letters"),
    *("/books/view?book=book-1", "/api/books/view?book=book-1", "/impressions/1", "/pages/2", "/api/pages/2"),
    *("/pages/202", "/blocks/1", "/blocks/101", "/api/blocks/1", "/api/impressions/1/picture?size=260"),
    *("/api/pages/2/thumbnail", "/api/pages/2/scan", "/api/pages/2/tiles/0/0/0"),
    *("/search?impression=1", "/api/pictures/1", "/compare?a=1&b=2", "/api/compare?a=1&b=2"),
    *("/api/compare/figure?a=1&b=2", "/compare/layers?picture=1", "/api/pictures/1/layers"),
    *("/review", "/api/review", "/review/decisions", "/api/decisions", "/api/decisions/contradictions"),
    "/api/decisions/export",
)
ANSWERS = [
    *get("/answers", "/answers/attribution?book=book-1", "/api/attribution?book=book-1"),
    *get("/api/documents/dossier?book=book-1", "/answers/catalogue?printer=Printer 0"),
    *get("/api/documents/report?printer=Printer 0", "/answers/network", "/api/links"),
    *get("/api/network", "/answers/links", "/answers/editions", "/api/editions", "/blocks/1/marks"),
    *get("/api/blocks/1/marks", "/api/blocks/1/laid/1"),
    *get("/answers/wear?block=1", "/api/documents/wear.png?block=1&shown={shown}", "/api/wear?block=2"),
    View("POST /api/documents/exports", {"form": "network"}, needed=True),
    *get("/api/documents/exports/{job}", "/api/jobs", "/api/jobs/{job}"),
    View("POST /api/jobs/{job}/cancel"),
]
INKS = [
    View("POST /api/inks/captures", {"form": "table", "paths": ["inks/bands.csv"]}, needed=True),
    View("POST /api/inks/captures/1/reading", {"aligned": True}),
    View("PUT /api/inks/captures/1/name", {"name": "first leaf"}),
    View("POST /api/inks/pages/2"),
    View("POST /api/inks/captures/1/regions", {"box": BOX}, needed=True),
    View("PUT /api/inks/captures/1/regions/1", {"box": BOX, "name": "text"}),
    View("POST /api/inks/results", {"question": "survey", "captures": [1]}, needed=True),
    *get("/inks", "/inks/new", "/inks/captures/1", "/api/inks/captures", "/api/inks/captures/1/picture"),
    *get("/api/inks/captures/1/bands/1", "/api/inks/captures/1/bands/1/0/0/0"),
    *get("/inks/results/{key}", "/api/inks/results", "/api/inks/results/{key}"),
    *get(
        *(
            f"/api/inks/results/{{key}}/{path}"
            for path in ("files/map.png", "leaves/1/photograph", "leaves/1/map")
        )
    ),
    View("DELETE /api/inks/results/{key}"),
    View("DELETE /api/inks/captures/1/regions/1"),
    View("DELETE /api/inks/captures/1"),
]
CHANGES = [
    View("POST /api/pictures?name=a.jpg", Path("a.jpg")),
    View("POST /api/uploads", needed=True),
    View("PUT /api/uploads/{batch}?name=a.jpg", Path("a.jpg")),
    View("POST /api/decisions/import", Path("theirs.json")),
    decide("name", block=3, name="Lion"),
    decide("letter", block=3, letter="A"),
    decide("note", block=101, note="Common"),
    decide("kind", block=3, kind="device"),
    decide("exclude", block=4),
    decide("label", book="book-1", page="f3", label="A2"),
    decide("scale", book="book-1", dpi=300),
    decide("printer", spelling="Printer 0", name="First Printer"),
    decide("not_same", a=3, b=4),
    decide("join", a=5, b=6),
    decide("split", impressions=[121]),
    decide("undo", number=1),
    View("PUT /api/books", {"name": "book-3", "title": "Another title"}),
    View("POST /api/books/rename", {"book": "book-5", "name": "another name"}),
    View("POST /api/books/divide", {"book": "book-3", "first": "f0", "last": "f9", "name": "part"}),
    View("POST /api/books/remove", {"book": "book-2", "decisions": 1000}),
    decide("delete_box", impression=9, small_only=True),
    decide("add_box", book="book-1", page="f0", box=BOX, small_only=True),
    decide("move_box", impression=10, box=BOX, small_only=True),
]
VIEWS = (*BROWSING, *ANSWERS, *INKS, *CHANGES)
