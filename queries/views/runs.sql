-- doc: Each run once, within --since and --until, with its spend. Start here in a query of your own.
SELECT * FROM all_runs WHERE log_id IN (SELECT log_id FROM scoped_logs)
