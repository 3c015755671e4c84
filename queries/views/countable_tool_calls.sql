-- doc: raw_tool_calls and raw_routine_calls without what forks inherited.
SELECT * FROM raw_tool_calls WHERE NOT inherited
UNION ALL
SELECT log_id, file_id, line, NULL, ts, false, row_key, NULL, NULL, NULL, NULL, NULL, false, NULL
FROM raw_routine_calls
WHERE NOT inherited
