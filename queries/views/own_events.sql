-- doc: The events of the fullest copy of each log, less those that it inherited.
SELECT e.*, l.identity, l.id AS session, l.harness, l.ended_at
FROM raw_events e
JOIN logs l ON l.log_id = e.log_id AND l.copy_number = 1
WHERE NOT e.inherited
