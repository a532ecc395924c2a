"""What is done before anything is timed. Its imports are heavy, so they wait for a process of their own."""

from pathlib import Path

from oakgall.collection import Collection


def prepare(folder: Path, impressions: int, times: int) -> str:
    """Write one size of input, and say what its collection holds."""
    from filling import fill
    from pictures import write_pictures

    import oakgall

    fill(folder, impressions)
    write_pictures(folder, times)
    oakgall.search(folder / "a.jpg", collection=folder / "collection")  # which builds the index
    oakgall.export_decisions(folder / "theirs.json", collection=folder / "collection")
    tables = {table: table for table in ("books", "pages", "impressions", "verdicts", "decisions")}
    tables["blocks"] = "(SELECT DISTINCT block FROM impressions)"
    with Collection(folder / "collection").open() as collection:
        counts = {
            table: collection.execute(f"SELECT count(*) FROM {tables[table]}").fetchone()[0]
            for table in tables
        }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
