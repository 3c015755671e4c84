-- doc: Each call without a result, and each result without a call of its own, in every copy.
-- materialise: true
WITH uneven AS (
  SELECT log_id FROM raw_sessions WHERE unpaired > 0
), unannounced AS (
  SELECT * FROM raw_tool_results WHERE ordinal IS NULL AND NOT restated
), pairs AS (
  SELECT log_id, ordinal, sum(results) AS results
  FROM (
    SELECT log_id, ordinal, 0 AS results FROM raw_tool_calls WHERE if_unanswered IS NOT NULL
    UNION ALL
    SELECT log_id, ordinal, 1 FROM raw_tool_results WHERE ordinal IS NOT NULL
  ) both_sides
  WHERE log_id IN (SELECT log_id FROM uneven)
  GROUP BY log_id, ordinal
  HAVING sum(results) <> 1
), unanswered AS (
  SELECT c.* FROM raw_tool_calls c JOIN pairs p ON p.log_id = c.log_id AND p.ordinal = c.ordinal AND p.results = 0
), early AS (
  SELECT DISTINCT r.log_id, r.call_id FROM unannounced r JOIN unanswered c ON c.log_id = r.log_id AND c.call_id = r.call_id
)
SELECT c.log_id, c.file_id, c.line, c.seq, c.ts, c.inherited, c.call_id, c.tool, 'no-result' AS kind, c.if_unanswered AS effect
FROM unanswered c
LEFT JOIN early e ON e.log_id = c.log_id AND e.call_id = c.call_id
WHERE e.log_id IS NULL
UNION ALL
SELECT r.log_id, r.file_id, r.line, r.seq, r.ts, r.inherited, r.call_id, r.tool,
  CASE WHEN e.log_id IS NULL THEN 'no-call' ELSE 'early-result' END,
  CASE WHEN e.log_id IS NULL THEN s.if_no_call ELSE s.if_early_result END
FROM unannounced r
JOIN raw_sessions s ON s.log_id = r.log_id
LEFT JOIN early e ON e.log_id = r.log_id AND e.call_id = r.call_id
UNION ALL
SELECT log_id, file_id, line, seq, ts, inherited, call_id, tool, 'second-result', if_second_result
FROM (
  SELECT r.*, s.if_second_result, row_number() OVER (PARTITION BY r.log_id, r.ordinal ORDER BY r.line) AS nth
  FROM raw_tool_results r
  JOIN pairs p ON p.log_id = r.log_id AND p.ordinal = r.ordinal AND p.results > 1
  JOIN raw_sessions s ON s.log_id = r.log_id
) repeats
WHERE nth > 1 AND NOT restated
