-- doc: The keys that several rows of raw_EACH share, and which row counts: the last in the log that takes precedence.
-- each: events, tool_calls, tool_results, usage
-- materialise: true
SELECT r.row_key, min(l.precedence * 4294967296 - coalesce(r.line, 0)) AS winner
FROM raw_EACH r
JOIN logs l ON l.log_id = r.log_id
WHERE NOT r.inherited
GROUP BY r.row_key
HAVING count(*) > 1
