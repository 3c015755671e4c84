-- doc: What the responses cost that made each failed call.
SELECT u.log_id, u.ordinal, sum(u.tokens) AS tokens, sum(u.cost_usd) AS cost_usd,
  sum(u.estimated_usd) AS estimated_usd, sum(u.unpriced_tokens) AS unpriced_tokens
FROM priced_usage u
JOIN failures f ON f.log_id = u.log_id AND f.ordinal = u.ordinal
GROUP BY u.log_id, u.ordinal
