-- doc: Each session and run once, with the one above it: its parent if that was read, else its run.
--   A record that has a run's name, such as a job log, belongs to that run.
SELECT l.identity, coalesce(p.identity, nullif(l.run_identity, l.identity), r.identity) AS above, l.id, l.kind, l.host, l.started_at
FROM logs l
LEFT JOIN logs p ON p.identity = l.parent_identity AND p.identity <> l.identity AND p.copy_number = 1
LEFT JOIN (
  SELECT source, id, 'record' AS kind, min(identity) AS identity FROM logs WHERE kind = 'run' GROUP BY source, id
) r ON r.source = l.source AND r.id = l.id AND r.kind = l.kind
WHERE l.copy_number = 1
