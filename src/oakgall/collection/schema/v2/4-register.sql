-- The rows that have changed since they were last copied to backup/register.sqlite.
CREATE TABLE unsaved_rows (name TEXT NOT NULL, id INTEGER NOT NULL);

CREATE TRIGGER books_added AFTER INSERT ON books
BEGIN INSERT INTO unsaved_rows VALUES ('books', new.id); END;
CREATE TRIGGER books_changed AFTER UPDATE ON books
BEGIN INSERT INTO unsaved_rows VALUES ('books', new.id); END;

CREATE TRIGGER pages_added AFTER INSERT ON pages
BEGIN INSERT INTO unsaved_rows VALUES ('pages', new.id); END;
CREATE TRIGGER pages_changed AFTER UPDATE ON pages
BEGIN INSERT INTO unsaved_rows VALUES ('pages', new.id); END;

CREATE TRIGGER fingerprints_added AFTER INSERT ON fingerprints
BEGIN INSERT INTO unsaved_rows VALUES ('fingerprints', new.id); END;
CREATE TRIGGER fingerprints_changed AFTER UPDATE ON fingerprints
BEGIN INSERT INTO unsaved_rows VALUES ('fingerprints', new.id); END;

CREATE TRIGGER impressions_added AFTER INSERT ON impressions
BEGIN INSERT INTO unsaved_rows VALUES ('impressions', new.id); END;
CREATE TRIGGER impressions_changed AFTER UPDATE ON impressions
BEGIN INSERT INTO unsaved_rows VALUES ('impressions', new.id); END;

CREATE TRIGGER kept_captures_added AFTER INSERT ON kept_captures
BEGIN INSERT INTO unsaved_rows VALUES ('kept_captures', new.id); END;
CREATE TRIGGER kept_captures_changed AFTER UPDATE ON kept_captures
BEGIN INSERT INTO unsaved_rows VALUES ('kept_captures', new.id); END;

CREATE TRIGGER drawn_regions_added AFTER INSERT ON drawn_regions
BEGIN INSERT INTO unsaved_rows VALUES ('drawn_regions', new.id); END;
CREATE TRIGGER drawn_regions_changed AFTER UPDATE ON drawn_regions
BEGIN INSERT INTO unsaved_rows VALUES ('drawn_regions', new.id); END;
CREATE TRIGGER drawn_regions_deleted AFTER DELETE ON drawn_regions
BEGIN INSERT INTO unsaved_rows VALUES ('drawn_regions', old.id); END;

CREATE TRIGGER uploads_folder_added AFTER INSERT ON uploads_folder
BEGIN INSERT INTO unsaved_rows VALUES ('uploads_folder', new.id); END;
CREATE TRIGGER uploads_folder_changed AFTER UPDATE ON uploads_folder
BEGIN INSERT INTO unsaved_rows VALUES ('uploads_folder', new.id); END;
