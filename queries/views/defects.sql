-- doc: raw_defects with host, source, session and path.
SELECT d.*, l.id AS session, f.host, f.source, f.path
FROM raw_defects d
JOIN logs l ON l.log_id = d.log_id
JOIN files f ON f.file_id = d.file_id
