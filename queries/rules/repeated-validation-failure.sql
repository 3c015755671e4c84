-- id: repeated-validation-failure
-- severity: warning
-- summary: A retry failed validation exactly as the iteration before it did.
-- quiet: The message differs in more than times and temporary paths.
-- needs: raw_attempts WHERE attempt > 1
-- message: {{numbered "iteration" .iterations}} failed just like the one before{{with .failure}}: {{.}}{{end}}
-- advice: Feed the failure back (feedback_mode: append). If it is fed back already, the agent cannot act on it: stop the loop early.
SELECT a.log_id, a.verdict_file_id AS file_id, a.verdict_line AS line, a.ts, a.signature,
  a.agent, a.attempt AS each_iterations, a.fed_back, a.failure, a.failure AS excerpt,
  a.tokens AS wasted_tokens, a.cost_usd AS wasted_usd, a.estimated_usd AS wasted_estimated_usd, a.unpriced_tokens AS wasted_unpriced
FROM attempts a
JOIN attempts earlier ON earlier.log_id = a.log_id AND earlier.attempt = a.attempt - 1
WHERE a.failure_hash = earlier.failure_hash
