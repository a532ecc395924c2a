CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the same in every collection that the decision is taken into
    made_at TEXT NOT NULL,  -- ISO 8601, UTC. Of two that disagree, the later holds
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    value TEXT NOT NULL,  -- for 'undo', the key of the decision that is taken back
    spelling TEXT NOT NULL
);
CREATE INDEX decisions_by_action ON decisions (action, value);
CREATE TRIGGER decisions_are_not_changed BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END;
CREATE TRIGGER decisions_are_not_deleted BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END;

CREATE TABLE subjects (
    id INTEGER PRIMARY KEY,
    decision INTEGER NOT NULL REFERENCES decisions,
    page INTEGER REFERENCES pages ON DELETE SET NULL,
    impression INTEGER REFERENCES impressions,
    apart INTEGER NOT NULL,  -- on the other side of a split
    place TEXT NOT NULL  -- JSON: the page by its content and the box, as they were then
);
CREATE INDEX subjects_by_decision ON subjects (decision);
CREATE INDEX subjects_by_page ON subjects (page);
CREATE INDEX subjects_by_impression ON subjects (impression);

CREATE VIEW standing_decisions AS SELECT * FROM decisions
WHERE action != 'undo' AND NOT EXISTS (
    SELECT 1 FROM decisions AS later WHERE later.action = 'undo' AND later.value = decisions.key
);

-- A label that a person gave outlasts the one that adding the book again would bring back.
CREATE TRIGGER given_labels_hold AFTER UPDATE OF label ON pages
BEGIN
    UPDATE pages SET label = coalesce((
        SELECT value FROM subjects JOIN standing_decisions AS given ON given.id = decision
        WHERE page = new.id AND action = 'label' ORDER BY made_at DESC, given.id DESC
    ), new.label) WHERE id = new.id;
END;
