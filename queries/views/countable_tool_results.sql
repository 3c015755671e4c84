-- doc: raw_tool_results and the results of raw_routine_calls, without what forks inherited.
SELECT * FROM raw_tool_results WHERE NOT inherited
UNION ALL
SELECT log_id, file_id, line, NULL, result_ts, false, row_key, NULL, NULL, NULL, NULL, false, false, false, false, NULL, NULL, NULL, NULL
FROM raw_routine_calls
WHERE NOT inherited
