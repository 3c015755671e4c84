-- doc: The runs of each placement, summed up.
SELECT coalesce(placement, 'unknown') AS placement, count(*) AS run_count,
  count(*) FILTER (WHERE outcome IN ('winner', 'no-winner')) AS settled,
  count(*) FILTER (WHERE outcome = 'winner') AS winners,
  count(*) FILTER (WHERE outcome = 'no-winner') AS no_winners,
  count(*) FILTER (WHERE outcome = 'threw') AS threw,
  count(*) FILTER (WHERE outcome IN ('open', 'parked', 'unknown')) AS unsettled,
  CAST(floor(coalesce(max(duration_ms), 0) / 6e4) AS BIGINT) AS longest_minutes,
  count(*) FILTER (WHERE duration_ms >= 10800000) AS runs_3h,
  max(children) AS max_children
FROM runs
WHERE children IS NOT NULL
GROUP BY coalesce(placement, 'unknown')
