-- doc: counted_EACH within --since and --until.
-- each: events, tool_results
SELECT r.* FROM counted_EACH r CROSS JOIN scope
WHERE (from_ts IS NULL OR r.known_ts >= from_ts) AND (to_ts IS NULL OR r.known_ts < to_ts)
