-- id: stalled-approval
-- severity: warning
-- summary: An approval was asked for and never decided.
-- quiet: It was decided, or it was asked for moments ago.
-- needs: raw_events WHERE kind = 'approval' AND state IS NULL
-- param: min_wait_minutes = 10 (judged against --as-of, unless the session has moved on)
-- message: {{count .count "approval"}} for {{.tool}} never got a decision
-- advice: Nobody was there to answer. Give unattended sessions an approval policy that does not ask.
SELECT e.log_id, e.file_id, e.line, e.ts, CAST(NULL AS VARCHAR) AS signature, e.seq, e.ref, e.target AS tool, e.excerpt
FROM own_events e
LEFT JOIN (SELECT log_id, max(line) AS line FROM raw_events WHERE kind = 'turn_end' GROUP BY log_id) t ON t.log_id = e.log_id
CROSS JOIN scope
CROSS JOIN params
WHERE e.kind = 'approval' AND e.state IS NULL
  AND (t.line > e.line OR e.ts IS NULL OR abs(date_diff('millisecond', e.ts, as_of)) >= min_wait_minutes * 60000)
