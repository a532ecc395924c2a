ALTER TABLE kept_captures ADD digest TEXT NOT NULL DEFAULT '';  -- SHA-256 of its first band
ALTER TABLE kept_captures ADD fingerprint BLOB;  -- NULL from format 1, where `jpeg` stands in
ALTER TABLE kept_captures ADD removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE kept_captures ADD first_name TEXT NOT NULL DEFAULT '';  -- before any that a person gave
UPDATE kept_captures SET first_name = name;

-- Regions are derived from decisions. This is the key of the one that first drew it.
ALTER TABLE drawn_regions ADD key TEXT NOT NULL DEFAULT '';
UPDATE drawn_regions SET key = lower(hex(randomblob(16)));
CREATE UNIQUE INDEX drawn_regions_by_key ON drawn_regions (key);

-- Any ink question can keep its results.
CREATE TABLE new_ink_results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    question TEXT NOT NULL UNIQUE,  -- a digest of what was asked: asking again replaces the answer
    record TEXT NOT NULL  -- JSON: the regions, measurements and verdicts, and the method's version
);
INSERT INTO new_ink_results SELECT * FROM ink_results;
DROP TABLE ink_results;
ALTER TABLE new_ink_results RENAME TO ink_results;
ALTER TABLE ink_results ADD made_at TEXT NOT NULL DEFAULT '';  -- ISO 8601, UTC. Format 1 kept no time

-- JSON has no Infinity, which was the end of an open range of wavelengths. Too large a number reads as it.
UPDATE kept_captures SET capture = replace(capture, '"up_to": Infinity', '"up_to": 9e999');
UPDATE ink_bands SET band = replace(band, '"up_to": Infinity', '"up_to": 9e999');
UPDATE ink_results SET record = replace(record, '"up_to": Infinity', '"up_to": 9e999');

ALTER TABLE ink_captures ADD leaf INTEGER;  -- the kept capture that it shows, if any
UPDATE ink_captures SET leaf = (
    SELECT kept.id FROM kept_captures AS kept JOIN ink_bands ON ink_bands.capture = ink_captures.id
    WHERE kept.name = ink_captures.name AND CASE WHEN json_valid(band) AND json_valid(kept.capture)
    THEN json_extract(band, '$.source') = json_extract(kept.capture, '$.bands[0].source') END
);

-- JSON: what of that leaf the result rests on, if it was asked of the leaf. It is stale once any has changed.
ALTER TABLE ink_captures ADD basis TEXT NOT NULL DEFAULT '[]';
UPDATE ink_captures SET basis = (
    SELECT json_group_array(printf(
        'region %d,%d,%d,%d', json_extract(value, '$.box.x'), json_extract(value, '$.box.y'),
        json_extract(value, '$.box.width'), json_extract(value, '$.box.height')
    )) FROM ink_results, json_each(iif(json_valid(record), record, '{}'), '$.regions')
    WHERE ink_results.id = result AND json_extract(value, '$.capture') = ink_captures.name
    AND json_extract(value, '$.name') IN (SELECT name FROM drawn_regions WHERE capture = leaf)
);
