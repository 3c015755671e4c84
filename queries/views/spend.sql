-- doc: What each session or run spent itself, whatever the time.
-- materialise: true
SELECT identity, run_identity, CAST(sum(tokens) AS BIGINT) AS tokens, sum(cost_usd) AS cost_usd,
  sum(estimated_usd) AS estimated_usd, CAST(sum(unpriced_tokens) AS BIGINT) AS unpriced_tokens
FROM priced_usage
GROUP BY identity, run_identity
