-- doc: The counted_tool_calls that were started, within --since and --until.
SELECT r.* FROM counted_tool_calls r CROSS JOIN scope
WHERE NOT r.never_started AND (from_ts IS NULL OR r.known_ts >= from_ts) AND (to_ts IS NULL OR r.known_ts < to_ts)
