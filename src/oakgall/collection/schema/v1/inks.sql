-- Ink comparisons. Each keeps its own pictures and regions, so that it reads the same for good.

CREATE TABLE ink_comparisons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    question TEXT NOT NULL UNIQUE,  -- a digest of what was asked: asking again replaces the answer
    method TEXT NOT NULL,
    version INTEGER NOT NULL,
    unit TEXT NOT NULL CHECK (unit IN ('region', 'capture')),
    settings TEXT NOT NULL,  -- JSON, because each method has its own
    failures TEXT NOT NULL  -- JSON
);

CREATE TABLE ink_captures (
    comparison INTEGER NOT NULL REFERENCES ink_comparisons (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    jpeg BLOB NOT NULL,
    bands TEXT NOT NULL,  -- JSON
    UNIQUE (comparison, name)
);

CREATE TABLE ink_regions (
    comparison INTEGER NOT NULL REFERENCES ink_comparisons (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    capture TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    other TEXT NOT NULL,  -- JSON: the user's other columns
    UNIQUE (comparison, name)
);

CREATE TABLE ink_profiles (
    comparison INTEGER NOT NULL REFERENCES ink_comparisons (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    windows INTEGER NOT NULL,
    shares TEXT NOT NULL,  -- JSON
    cause TEXT NOT NULL,
    UNIQUE (comparison, name)
);

CREATE TABLE ink_pairs (
    comparison INTEGER NOT NULL REFERENCES ink_comparisons (id) ON DELETE CASCADE,
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    similarity REAL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (comparison, a, b)
);
