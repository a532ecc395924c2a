-- The keys of earlier decisions, parted by spaces: those that a name replaces, those that a split leaves with
-- the rest of the block, or the one that first drew a region.
ALTER TABLE decisions ADD concerns TEXT NOT NULL DEFAULT '';
CREATE INDEX splits_that_leave_names ON decisions (id) WHERE action = 'split' AND concerns != '';
ALTER TABLE subjects ADD book INTEGER;  -- for what is said of a whole book
ALTER TABLE subjects ADD leaf INTEGER;  -- a kept capture
CREATE INDEX subjects_by_book ON subjects (book) WHERE book IS NOT NULL;
CREATE INDEX subjects_by_leaf ON subjects (leaf) WHERE leaf IS NOT NULL;

-- In format 1, the latest word on a block replaced all others.
DROP TRIGGER decisions_are_not_changed;
UPDATE decisions SET concerns = coalesce((
    SELECT group_concat(earlier.key, ' ') FROM subjects AS own
    CROSS JOIN impressions AS first ON first.id = own.impression
    CROSS JOIN impressions AS other ON other.block = first.block AND other.id != first.id
    CROSS JOIN subjects AS theirs ON theirs.impression = other.id
    CROSS JOIN decisions AS earlier ON earlier.id = theirs.decision
    WHERE own.decision = decisions.id AND earlier.action = decisions.action AND earlier.made_at < decisions.made_at
), '') WHERE action IN ('name', 'letter', 'note', 'kind');
CREATE TRIGGER decisions_are_not_changed BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END;

-- Each region becomes a decision, by nobody known.
INSERT INTO decisions (key, made_at, author, action, value, spelling, concerns)
SELECT key, strftime('%Y-%m-%dT%H:%M:%f000+00:00'), '', 'region', printf('%d,%d,%d,%d', x, y, width, height), name, key
FROM drawn_regions ORDER BY id;
INSERT INTO subjects (decision, apart, leaf, place)
SELECT decisions.id, 0, kept.id, json_object(
    'book', '', 'label', kept.name, 'digest', '', 'frame', 0,
    'width', json_extract(outline, '$.width'), 'height', json_extract(outline, '$.height'), 'box', NULL
) FROM drawn_regions JOIN decisions USING (key) JOIN kept_captures AS kept ON kept.id = drawn_regions.capture;

-- Format 1 deleted a removed book. Its pages that decisions name come back, as withdrawn.
CREATE TEMP TABLE orphans AS SELECT id, impression, place, json_extract(place, '$.book') || ' (removed)' AS name,
    json_extract(place, '$.digest') AS digest, json_extract(place, '$.frame') AS frame
FROM subjects WHERE page IS NULL AND leaf IS NULL;
INSERT OR IGNORE INTO books (name) SELECT name FROM orphans;
INSERT INTO pages (volume, position, label, source, frame, digest, width, height)
SELECT books.id, min(orphans.id), json_extract(orphans.place, '$.label'), '', frame, digest,
    json_extract(orphans.place, '$.width'), json_extract(orphans.place, '$.height')
FROM orphans JOIN books USING (name) GROUP BY books.id, digest, frame;
UPDATE subjects SET page = (
    SELECT pages.id FROM orphans JOIN books USING (name) JOIN pages USING (digest, frame)
    WHERE orphans.id = subjects.id AND pages.volume = books.id AND pages.book IS NULL
) WHERE id IN (SELECT id FROM orphans);
UPDATE impressions SET last_page = (SELECT page FROM subjects WHERE impression = impressions.id)
WHERE page IS NULL AND id IN (SELECT impression FROM orphans);
DROP TABLE orphans;
