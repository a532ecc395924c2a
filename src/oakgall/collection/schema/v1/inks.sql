-- Ink results. Each keeps its own pictures and regions, so that it reads the same for good.

CREATE TABLE ink_results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('comparison', 'survey', 'type')),
    question TEXT NOT NULL UNIQUE,  -- a digest of what was asked: asking again replaces the answer
    record TEXT NOT NULL  -- JSON: the regions, measurements and verdicts, and the method's version
);

CREATE TABLE ink_captures (
    id INTEGER PRIMARY KEY,
    result INTEGER NOT NULL REFERENCES ink_results ON DELETE CASCADE,
    name TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    book TEXT NOT NULL,  -- as the user named them; if empty, the bands are looked for among the pages
    page TEXT NOT NULL,
    jpeg BLOB NOT NULL,
    UNIQUE (result, name)
);

CREATE TABLE ink_bands (
    id INTEGER PRIMARY KEY,
    capture INTEGER NOT NULL REFERENCES ink_captures ON DELETE CASCADE,
    digest TEXT NOT NULL,  -- SHA-256 of the source, as in pages; empty if it could not be read
    frame INTEGER NOT NULL,
    band TEXT NOT NULL  -- JSON
);
CREATE INDEX ink_bands_by_capture ON ink_bands (capture);

-- The user's own work: captures that were brought to the workbench, and the regions drawn on them.

CREATE TABLE kept_captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    capture TEXT NOT NULL,  -- JSON: its bands, and how they are to be read
    outline TEXT NOT NULL,  -- JSON: its size, and how each band was placed or why it was not
    jpeg BLOB NOT NULL
);

CREATE TABLE drawn_regions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    capture INTEGER NOT NULL REFERENCES kept_captures ON DELETE CASCADE,
    name TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL CHECK (width > 0),
    height INTEGER NOT NULL CHECK (height > 0),
    UNIQUE (capture, name)
);
