-- doc: The keys that several rows of raw_usage have.
-- materialise: true
SELECT row_key FROM raw_usage GROUP BY row_key HAVING count(*) > 1
