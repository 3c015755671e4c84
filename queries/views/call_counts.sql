-- doc: The tool calls and tool errors of each session or run, within --since and --until.
-- materialise: true
SELECT identity, CAST(sum(calls) AS BIGINT) AS calls, CAST(sum(errors) AS BIGINT) AS errors
FROM (
  SELECT identity, count(*) AS calls, 0 AS errors FROM scoped_tool_calls GROUP BY identity
  UNION ALL
  SELECT identity, 0, count(*) FROM scoped_tool_results WHERE is_error GROUP BY identity
) both_sides
GROUP BY identity
