"""Every command, each with the library call that does the same. They run in order, beside the collection."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import oakgall

HERE = {"collection": Path("collection")}
BANDS, REGIONS = Path("inks/bands.csv"), Path("inks/regions.csv")
MARKED = f"--bands {BANDS} --regions {REGIONS}"


@dataclass(frozen=True)
class Task:
    command: str  # empty where only the library has it
    function: str = ""  # `decide.join` is that method of what `decide` returns
    arguments: tuple[object, ...] = ()
    options: Callable[[], dict[str, object]] = HERE.copy
    reads: str = ""  # the images whose reading is its yardstick
    small_only: bool = False  # the large collection has no index, and the demo takes no input
    slow: bool = False  # run only when it is asked for

    @property
    def name(self) -> str:
        return self.command or f"{self.function}()"


def given(**options: object) -> Callable[[], dict[str, object]]:
    return lambda: HERE | options


def on_inks(**options: object) -> Callable[[], dict[str, object]]:
    return lambda: {"options": oakgall.CaptureOptions(BANDS), **options}


def deciding(action: str, *arguments: object, small_only: bool = False) -> Task:
    words = " ".join(f'"{argument}"' if " " in str(argument) else str(argument) for argument in arguments)
    command = f"decide {action.replace('_', '-')} {words}".strip()
    return Task(command, f"decide.{action}", arguments, dict, small_only=small_only)


BOX = oakgall.Box(190, 290, 420, 420)
BOTH, FIRST = "inks/*.tif", "inks/f1r*.tif"

TASKS = (
    Task("--version"),
    Task("--help"),
    Task("books", "books"),
    Task("", "printers"),
    Task("pages", "pages"),
    Task("pages --book book-1", "pages", (), given(book="book-1")),
    Task("impressions", "impressions"),
    Task("impressions --format json"),
    Task("impressions --book book-1", "impressions", (), given(book="book-1")),
    Task("impressions --block 101", "impressions", (), given(block=101)),
    Task("blocks", "blocks"),
    Task("", "links"),
    Task("review", "review"),
    Task("attribute book-1", "attribute", ("book-1",)),
    Task("attribute book-4", "attribute", ("book-4",)),
    Task("attribute book-1 --dossier dossier.html"),
    Task("attribute --all", "attribute_each", slow=True),
    Task("editions", "editions"),
    Task("wear --all", "wear_of_collection", slow=True),
    Task("wear 1", "wear", (1,)),
    Task("wear --book book-1", "wear_of_book", ("book-1",)),
    Task("wear 101", slow=True),
    Task("report -o report.html"),
    Task(
        'report --printer "Printer 0" -o plates.html', "report", ("plates.html",), given(printer="Printer 0")
    ),
    Task('report --printer "Great Printer" -o plates.html', slow=True),
    Task("export tables --only tables"),
    Task("export network --only network", "export", ("network",), given(only="network")),
    Task("export stock --only stock", "export", ("stock",), given(only="stock"), small_only=True),
    Task("export annotations --only annotations"),
    Task("export crops --only crops", small_only=True),
    Task(
        "evaluate labels.csv --method auto -j 1", "evaluate", ("labels.csv",), given(methods="auto", jobs=1)
    ),
    Task("compare 1 2", "compare", (1, 2)),
    Task("compare a.jpg b.jpg", "compare", ("a.jpg", "b.jpg")),
    Task("layers a.jpg", "layers", ("a.jpg",), dict),
    Task("serve --no-browser --port 0", "serve", (), given(port=0)),
    Task("shortcut .", "shortcut", (".",)),
    Task("decide list", "decisions"),
    Task("", "contradictions"),
    Task("decide export ours.json", "export_decisions", ("ours.json",)),
    Task("decide import theirs.json", "import_decisions", ("theirs.json",)),
    deciding("name", 3, "Lion"),
    deciding("letter", 3, "A"),
    deciding("note", 101, "Common"),
    deciding("kind", 3, "device"),
    deciding("exclude", 4),
    deciding("label", "book-1", "f3", "A2"),
    Task("decide scale book-1 --dpi 300", "decide.scale", ("book-1",), lambda: {"dpi": 300}),
    deciding("printer", "Printer 0", "First Printer"),
    deciding("two_editions", "book-1", "book-2"),
    deciding("not_same", 3, 4),
    deciding("join", 5, 6),
    deciding("split", 121),
    Task("decide undo 1", "decide.undo", (1,), dict),
    Task("", "describe", (oakgall.Book("book-3", "Another title"),)),
    Task("divide book-3 f0 f9 part", "divide", ("book-3", "f0", "f9", "part")),
    Task("rename book-5 another-name", "rename", ("book-5", "another-name")),
    Task("remove book-2 --yes", "remove", ("book-2",), given(confirm=bool)),
    deciding("delete_box", 9, small_only=True),
    deciding("add_box", "book-1", "f0", BOX, small_only=True),
    deciding("move_box", 10, BOX, small_only=True),
    Task("demo demo", "demo", ("demo",), dict, small_only=True, slow=True),
    Task(f"ink compare {MARKED}", "compare_inks", (), on_inks(regions=REGIONS), BOTH),
    Task(f"ink compare {MARKED} --method texture", reads=BOTH),
    Task(f"ink type {MARKED}", "type_inks", (), on_inks(regions=REGIONS), BOTH),
    Task(f"ink evaluate {MARKED}", "evaluate_inks", (), on_inks(regions=REGIONS), BOTH),
    Task(f"ink survey --bands {BANDS}", "survey_inks", (), on_inks(), BOTH),
    Task(
        f"ink mask f1r --bands {BANDS} -o mask.png", "mask_ink", ("f1r",), on_inks(output="mask.png"), FIRST
    ),
    Task(
        f"ink separate f1r --bands {BANDS} -o apart",
        "separate_inks",
        ("f1r",),
        on_inks(output="apart"),
        FIRST,
    ),
    Task(f"ink view f1r --bands {BANDS} -o view", "view_capture", ("f1r",), on_inks(output="view"), FIRST),
)
