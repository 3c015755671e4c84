-- doc: Runs counted by outcome and reason.
SELECT source, outcome, coalesce(reason, '') AS reason, count(*) AS run_count, CAST(coalesce(sum(tokens), 0) AS BIGINT) AS tokens
FROM runs
GROUP BY source, outcome, coalesce(reason, '')
