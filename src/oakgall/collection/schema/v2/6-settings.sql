-- A small picture of each page that has a block, in which its type can be compared with another page's.
-- Those of format 1 get theirs from the next `add` of their book, or `check`.
CREATE TABLE page_pictures (id INTEGER PRIMARY KEY REFERENCES pages, jpeg BLOB NOT NULL);
CREATE TABLE uncollated_pages (id INTEGER PRIMARY KEY REFERENCES page_pictures ON DELETE CASCADE);
ALTER TABLE readings ADD picture BLOB NOT NULL DEFAULT x'';

-- Pairs of pages that were printed from one setting of type.
CREATE TABLE settings (
    a INTEGER NOT NULL REFERENCES page_pictures ON DELETE CASCADE,
    b INTEGER NOT NULL REFERENCES page_pictures ON DELETE CASCADE,
    agreement REAL NOT NULL,
    method TEXT NOT NULL,
    PRIMARY KEY (a, b),
    CHECK (a < b)
) WITHOUT ROWID;
CREATE INDEX settings_by_b ON settings (b);
