-- doc: Each child that a run's journal knows, with how it settled.
WITH settled AS (
  SELECT identity, ref, max_by(state, line) AS state, max(ts) AS ts, max_by(amount, line) AS tokens
  FROM own_events
  WHERE kind = 'settle'
  GROUP BY identity, ref
)
SELECT e.identity, e.ref AS id, e.target AS parent, e.excerpt AS label, e.state AS placement, e.line,
  e.ts AS started_at, s.ts AS ended_at, coalesce(s.state, 'open') AS state, s.tokens
FROM own_events e
LEFT JOIN settled s ON s.identity = e.identity AND s.ref = e.ref
WHERE e.kind = 'spawn'
