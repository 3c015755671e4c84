-- id: skipped-output-check
-- severity: note
-- summary: An agent in a validation loop finished without checking its own output.
-- quiet: It ran the check, it was killed or failed before it could, or nothing shows that there was a loop.
-- needs: raw_attempts WHERE output_checks = 0
-- message: {{numbered "iteration" .iterations}} finished without checking the output
-- advice: Tell the agent to run fullsend-check-output before it ends. That costs one call, where a retry costs a session.
SELECT log_id, file_id, line, ts, CAST(NULL AS VARCHAR) AS signature, agent, attempt AS each_iterations,
  concat_ws(': ', 'validation ' || verdict, failure) AS excerpt
FROM attempts
WHERE in_loop AND result = 'ok' AND output_checks = 0
