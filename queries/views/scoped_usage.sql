-- doc: priced_usage within --since and --until.
SELECT r.* FROM priced_usage r CROSS JOIN scope
WHERE (from_ts IS NULL OR r.known_ts >= from_ts) AND (to_ts IS NULL OR r.known_ts < to_ts)
