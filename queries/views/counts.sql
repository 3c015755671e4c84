-- doc: One row: how many runs, sessions, tool calls and tool errors there are.
SELECT count(*) FILTER (WHERE kind = 'run') AS run_count,
  count(*) FILTER (WHERE kind IN ('conversation', 'subagent')) AS session_count,
  (SELECT count(*) FROM scoped_tool_calls) AS call_count,
  (SELECT count(*) FROM scoped_tool_results WHERE is_error) AS error_count
FROM scoped_logs
