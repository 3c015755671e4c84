-- doc: The meters of the fullest copy of each log, with host, source, session and path.
SELECT m.*, l.identity, l.id AS session, l.host, l.source, l.path
FROM raw_meters m
JOIN logs l ON l.log_id = m.log_id AND l.copy_number = 1
