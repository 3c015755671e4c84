-- doc: Each call without a result, and each result without a call of its own, in every copy.
-- materialise: true
WITH uneven AS (
  SELECT log_id FROM raw_sessions WHERE unpaired > 0
), unannounced AS (
  SELECT * FROM raw_tool_results WHERE ordinal IS NULL AND NOT restated
), unanswered AS (
  SELECT c.*
  FROM (SELECT * FROM raw_tool_calls WHERE if_unanswered IS NOT NULL AND log_id IN (SELECT log_id FROM uneven)) c
  LEFT JOIN (SELECT log_id, ordinal FROM raw_tool_results WHERE log_id IN (SELECT log_id FROM uneven)) r
    ON r.log_id = c.log_id AND r.ordinal = c.ordinal
  WHERE r.log_id IS NULL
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
SELECT r.log_id, r.file_id, r.line, r.seq, r.ts, r.inherited, r.call_id, r.tool, 'second-result', s.if_second_result
FROM raw_tool_results r
JOIN raw_sessions s ON s.log_id = r.log_id
WHERE r.is_repeat AND NOT r.restated
