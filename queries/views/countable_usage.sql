-- doc: raw_usage without what forks inherited, and without the stand-ins of a run's lesser copies.
SELECT * FROM raw_usage
WHERE NOT inherited AND (stands_in_for IS NULL OR stands_in_for IN (SELECT log_id FROM logs WHERE copy_number = 1 AND kind = 'run'))
