-- doc: Validation loops by agent and by why their first iteration failed. A run is rescued when a retry passes.
--   The retry columns sum all retries, and the rescue columns are the mean for a rescued run.
WITH each_run AS (
  SELECT r.log_id, coalesce(max(a.agent), 'unknown') AS agent,
    coalesce(min_by(a.why_failed, a.attempt), CASE WHEN r.outcome IN ('open', 'unknown') THEN 'unknown' ELSE 'none' END) AS first_cause,
    max(a.attempt) > 1 AS retried, count(*) FILTER (WHERE a.attempt > 1 AND a.verdict = 'passed') > 0 AS rescued,
    sum(a.tokens) FILTER (WHERE a.attempt > 1) AS tokens, sum(a.cost_usd) FILTER (WHERE a.attempt > 1) AS cost_usd,
    count(*) FILTER (WHERE a.attempt > 1 AND a.estimated_usd > 0) > 0 AS estimated,
    count(*) FILTER (WHERE a.attempt > 1 AND (a.cost_usd IS NULL OR a.unpriced_tokens > 0)) > 0 AS incomplete
  FROM runs r
  JOIN attempts a ON a.log_id = r.log_id
  GROUP BY r.log_id, r.outcome
)
SELECT agent, first_cause, count(*) AS run_count,
  count(*) FILTER (WHERE retried) AS retried, count(*) FILTER (WHERE rescued) AS rescued,
  CAST(coalesce(sum(tokens), 0) AS BIGINT) AS retry_tokens, round(sum(cost_usd), 8) AS retry_usd,
  CAST(round(avg(tokens) FILTER (WHERE rescued)) AS BIGINT) AS rescue_tokens, round(avg(cost_usd) FILTER (WHERE rescued), 8) AS rescue_usd,
  bool_or(estimated) AS estimated, bool_or(incomplete) AS incomplete
FROM each_run
GROUP BY agent, first_cause
