-- doc: The counted_tool_results that failed.
-- materialise: true
SELECT * FROM counted_tool_results WHERE is_error OR bad_exit
