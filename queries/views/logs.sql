-- doc: Each physical copy of a session or run. Copy 1 is the most complete, and stands for the identity.
--   The host is the first by name that has a copy. Where logs share a row, the one with the least precedence counts it.
-- materialise: true
WITH copies AS (
  SELECT s.*, f.path, f.source, f.status, f.archived,
    min(f.host) OVER (PARTITION BY s.identity) AS host,
    min(s.started_at) OVER (PARTITION BY s.identity) AS first_started_at,
    row_number() OVER fullest AS copy_number,
    first_value(s.log_id) OVER fullest AS main_log
  FROM raw_sessions s
  JOIN chosen_files f ON f.file_id = s.file_id
  WINDOW fullest AS (PARTITION BY s.identity ORDER BY s.completeness DESC, f.damaged, f.host, f.path, s.log_id)
)
SELECT *, row_number() OVER (ORDER BY first_started_at NULLS LAST, identity, copy_number) AS precedence
FROM copies
