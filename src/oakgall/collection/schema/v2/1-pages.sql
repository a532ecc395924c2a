-- Books and pages are never deleted, so that whatever names them applies again if they come back.

ALTER TABLE books ADD listed TEXT;  -- JSON: what tables and manifests say, once a person has corrected that

CREATE TABLE new_pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- it is in the workbench's addresses, so is never used again
    book INTEGER REFERENCES books,  -- derived from the divisions. NULL once the page is withdrawn
    volume INTEGER NOT NULL REFERENCES books,  -- the book as it was added, before any work was divided from it
    position INTEGER NOT NULL,  -- in the volume
    label TEXT NOT NULL,
    source TEXT NOT NULL,  -- a file's absolute path, or an address
    frame INTEGER NOT NULL,
    digest TEXT NOT NULL,  -- SHA-256 of the source, or of which images a canvas shows
    canvas TEXT,  -- JSON: what a IIIF manifest says of the page. NULL for a file
    marks TEXT,  -- JSON: where the user says that the ornaments are. NULL leaves it to the detector
    width INTEGER,  -- upright and full size; NULL if format 1 had yet to read the image
    height INTEGER,
    analysed_by TEXT,  -- the detector's version; NULL or empty if the page has to be read again
    first_book INTEGER REFERENCES books  -- where a division of format 1, which was no decision, had put it
);
INSERT INTO new_pages SELECT *, nullif(book, volume) FROM pages;
DELETE FROM sqlite_sequence WHERE name = 'new_pages';
UPDATE sqlite_sequence SET name = 'new_pages' WHERE name = 'pages';
DROP TABLE pages;
ALTER TABLE new_pages RENAME TO pages;
CREATE INDEX pages_by_book ON pages (book, position);
CREATE INDEX pages_by_volume ON pages (volume, position);
CREATE INDEX pages_by_digest ON pages (digest);

-- A label that a person gave outlasts the one that adding the book again would bring back.
CREATE TRIGGER given_labels_hold AFTER UPDATE OF label ON pages
BEGIN
    UPDATE pages SET label = coalesce((
        SELECT value FROM subjects JOIN standing_decisions AS given ON given.id = decision
        WHERE page = new.id AND action = 'label' ORDER BY made_at DESC, given.id DESC
    ), new.label) WHERE id = new.id;
END;

-- What each page looks like. Those of format 1 get theirs from the next `add` of their book, or `check`.
CREATE TABLE fingerprints (id INTEGER PRIMARY KEY REFERENCES pages, jpeg BLOB NOT NULL);
CREATE TABLE page_hashes (
    hash INTEGER NOT NULL,
    page INTEGER NOT NULL REFERENCES pages,
    PRIMARY KEY (hash, page)
) WITHOUT ROWID;

ALTER TABLE impressions ADD last_page INTEGER;  -- once it is withdrawn: where it may be found again
ALTER TABLE impressions ADD last_digest TEXT;  -- if it left that page: the last scan that showed it
ALTER TABLE impressions ADD stand_in INTEGER;  -- the impression that matched it, to which its joins pass
CREATE INDEX impressions_by_last_page ON impressions (last_page) WHERE last_page IS NOT NULL;
CREATE INDEX impressions_by_stand_in ON impressions (stand_in) WHERE stand_in IS NOT NULL;

-- A book is entered only when all its pages have been read. Until then, they wait here.
CREATE TABLE unfinished_books (origin TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    method TEXT NOT NULL,
    fingerprint BLOB NOT NULL
);
CREATE TABLE reading_crops (
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    box TEXT NOT NULL,
    kind TEXT NOT NULL,
    jpeg BLOB NOT NULL
);
CREATE INDEX reading_crops_by_reading ON reading_crops (reading);

-- The folders of dropped files that have been added from. The others may still be filling.
CREATE TABLE added_uploads (id INTEGER PRIMARY KEY);
