-- doc: raw_events without what forks inherited.
SELECT * FROM raw_events WHERE NOT inherited
