-- id: masked-failure
-- severity: error
-- summary: An agent exited with 0 although its result was an error.
-- quiet: The exit code shows the failure too.
-- needs: raw_attempts WHERE result = 'error'
-- label: MASKED
-- lead: 45
-- message: {{numbered "iteration" .iterations}} exited with 0 although the agent failed{{with .error}}: {{.}}{{end}}
-- advice: Whatever went by the exit code took this for a success. Fix what the error names, and run it again.
SELECT log_id, file_id, line, ts, error_signature AS signature, agent, attempt AS each_iterations,
  result_error AS error, result_error AS excerpt,
  tokens AS wasted_tokens, cost_usd AS wasted_usd, estimated_usd AS wasted_estimated_usd, unpriced_tokens AS wasted_unpriced
FROM attempts
WHERE exit_code = 0 AND result = 'error'
