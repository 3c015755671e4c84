-- doc: Each run once, whatever its time, with the spend of all its logs.
-- materialise: true
SELECT l.id, l.source, l.harness, l.host, l.label, l.started_at, l.ended_at, r.*,
  s.tokens, s.cost_usd, s.estimated_usd, s.unpriced_tokens, l.path, l.identity,
  date_diff('millisecond', l.ended_at, scope.as_of) / 3.6e6 AS silent_hours
FROM raw_runs r
JOIN logs l ON l.log_id = r.log_id AND l.copy_number = 1
CROSS JOIN scope
LEFT JOIN (
  SELECT run_identity, CAST(sum(tokens) AS BIGINT) AS tokens, sum(cost_usd) AS cost_usd,
    sum(estimated_usd) AS estimated_usd, CAST(sum(unpriced_tokens) AS BIGINT) AS unpriced_tokens
  FROM spend
  GROUP BY run_identity
) s ON s.run_identity = l.identity
