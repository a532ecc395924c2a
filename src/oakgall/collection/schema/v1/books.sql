CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL DEFAULT '',  -- the folder, file or address that it last came from
    title TEXT NOT NULL DEFAULT '',
    printer TEXT NOT NULL DEFAULT '',
    publisher TEXT NOT NULL DEFAULT '',
    place TEXT NOT NULL DEFAULT '',
    date TEXT NOT NULL DEFAULT '',
    shelfmark TEXT NOT NULL DEFAULT '',
    edition TEXT NOT NULL DEFAULT '',
    other TEXT NOT NULL DEFAULT '{}'  -- the catalogue's other columns, as JSON
);
CREATE INDEX books_by_origin ON books (origin);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- it is in the workbench's addresses, so is never used again
    book INTEGER NOT NULL REFERENCES books,
    volume INTEGER NOT NULL REFERENCES books,  -- the book as it was added, before any work was divided from it
    position INTEGER NOT NULL,  -- in the volume
    label TEXT NOT NULL,
    source TEXT NOT NULL,  -- a file's absolute path, or an address
    frame INTEGER NOT NULL,
    digest TEXT NOT NULL,  -- SHA-256 of the source, or of which images a canvas shows
    canvas TEXT,  -- JSON: what a IIIF manifest says of the page. NULL for a file
    marks TEXT,  -- JSON: where the user says that the ornaments are. NULL leaves it to the detector
    width INTEGER,  -- upright and full size; NULL until the image has been read
    height INTEGER,
    analysed_by TEXT  -- the detector's version; NULL while the page waits
);
CREATE INDEX pages_by_book ON pages (book, position);
CREATE INDEX pages_by_volume ON pages (volume, position);
CREATE INDEX pages_by_digest ON pages (digest);
CREATE INDEX waiting_pages ON pages (id) WHERE analysed_by IS NULL;

-- How the paths of dropped files begin, so that they can be rewritten when the collection has moved.
CREATE TABLE uploads_folder (id INTEGER PRIMARY KEY CHECK (id = 1), prefix TEXT NOT NULL);
