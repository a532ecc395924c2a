-- A row is never deleted, because its number may have been cited. A withdrawn one has no page.
CREATE TABLE impressions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER REFERENCES pages,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    kind TEXT NOT NULL,
    block INTEGER,  -- derived from verdicts and decisions: the number of the block's first impression
    heir INTEGER  -- once it is withdrawn: the impression whose block its number now leads to
);
CREATE INDEX impressions_by_page ON impressions (page);
CREATE INDEX impressions_by_block ON impressions (block);
CREATE INDEX impressions_by_heir ON impressions (heir) WHERE heir IS NOT NULL;

-- A new picture of an impression gets a new id, so the search index only ever has to add to itself.
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    impression INTEGER NOT NULL UNIQUE REFERENCES impressions,
    digest TEXT NOT NULL,
    jpeg BLOB NOT NULL
);
CREATE INDEX pictures_by_digest ON pictures (digest);

-- The search index still has their codes, and passes over them.
CREATE TABLE gone_pictures (id INTEGER PRIMARY KEY, digest TEXT NOT NULL);
CREATE TRIGGER pictures_are_missed AFTER DELETE ON pictures
BEGIN INSERT INTO gone_pictures VALUES (old.id, old.digest); END;

CREATE TABLE unmatched_pictures (id INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE);

CREATE TABLE verdicts (
    a INTEGER NOT NULL REFERENCES impressions,
    b INTEGER NOT NULL REFERENCES impressions,
    verdict TEXT NOT NULL,
    score REAL NOT NULL,
    reason TEXT NOT NULL,
    agreement TEXT NOT NULL,  -- the evidence, as JSON
    method TEXT NOT NULL,
    PRIMARY KEY (a, b),
    CHECK (a < b)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_b ON verdicts (b);
