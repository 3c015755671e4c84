-- id: killed-iteration
-- severity: warning
-- summary: An iteration was killed at its time budget, and perhaps retried with the same budget.
-- quiet: The agent gave its result in time.
-- needs: raw_attempts WHERE killed
-- message: the time budget killed {{numbered "iteration" .iterations}}, after {{.waste}}{{if .retried}};
--   the loop retried with the same budget{{end}}
-- advice: Raise timeout_minutes or narrow the task. A retry starts from nothing, so it is likely to be killed too.
SELECT log_id, file_id, line, ts, CAST(NULL AS VARCHAR) AS signature, agent, attempt AS each_iterations, exit_code,
  min(attempt) OVER (PARTITION BY log_id) < last_attempt AS retried,
  'exit code ' || CAST(exit_code AS VARCHAR) || ', and no result' AS excerpt,
  tokens AS wasted_tokens, cost_usd AS wasted_usd, estimated_usd AS wasted_estimated_usd, unpriced_tokens AS wasted_unpriced
FROM attempts
WHERE killed
