-- id: validation-exhausted
-- severity: error
-- summary: A validation loop ran out of iterations. It is only a warning where old telemetry does not say why
--   a run with several iterations failed, and there is no job log.
-- quiet: An iteration passed, or the run failed for another reason.
-- needs: raw_attempts
-- label: EXHAUSTED
-- lead: 40
-- message: {{if not .certain}}probably {{end}}gave up after {{count .attempts "iteration"}} and {{.waste}}{{if .killed}};
--   the last was killed at its budget{{else}}{{with .failure}}: {{.}}{{end}}{{end}}
-- advice: More iterations seldom help. Read the last failure: if it names the schema or a file name, fix the agent's
--   instructions, and if the agent was killed, its time budget.
SELECT a.log_id, coalesce(a.verdict_file_id, a.file_id) AS file_id,
  CASE WHEN a.verdict_file_id IS NULL THEN a.line ELSE a.verdict_line END AS line,
  coalesce(r.ended_at, a.ts) AS ts, a.why_failed AS signature, CASE WHEN a.exhausted THEN 'error' ELSE 'warning' END AS severity,
  a.exhausted IS NOT NULL AS certain, a.agent, a.attempt AS attempts, a.killed, a.failure, coalesce(a.failure, r.error) AS excerpt,
  r.tokens AS wasted_tokens, r.cost_usd AS wasted_usd, r.estimated_usd AS wasted_estimated_usd, r.unpriced_tokens AS wasted_unpriced
FROM attempts a
LEFT JOIN all_runs r ON r.log_id = a.log_id
WHERE a.attempt = a.last_attempt
  AND coalesce(a.exhausted, r.outcome = 'failed' AND a.attempt > 1 AND coalesce(a.verdict, 'failed') <> 'passed')
