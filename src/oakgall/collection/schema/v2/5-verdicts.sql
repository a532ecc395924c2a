-- To find those that an earlier method gave.
CREATE INDEX verdicts_by_method ON verdicts (method);
