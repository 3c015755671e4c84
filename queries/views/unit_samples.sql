-- doc: A numerator x and a denominator y for each rate of each unit: a run, or else a session with its subagents.
--   What happens within a unit is not independent, so comparisons count units.
WITH units AS (
  SELECT l.source, bool_and(l.run_identity IS NULL) AS alone, bool_and(l.kind = 'record') AS is_record,
    -- A log that keeps no results cannot say how its calls went.
    sum(c.calls) FILTER (WHERE c.results > 0) AS calls, sum(c.errors) AS errors,
    sum(s.tokens) AS tokens, sum(s.cost_usd) AS cost_usd, sum(s.unpriced_tokens) > 0 AS unpriced
  FROM scoped_logs l
  LEFT JOIN call_counts c ON c.identity = l.identity
  LEFT JOIN spend s ON s.identity = l.identity AND s.run_identity IS NULL
  GROUP BY l.source, coalesce(l.run_identity, l.parent_identity, l.identity)
)
SELECT source, name,
  CAST(CASE name
    WHEN 'units' THEN CASE WHEN NOT is_record THEN 0 END
    WHEN 'records' THEN CASE WHEN is_record THEN 0 END
    WHEN 'tool_errors' THEN CASE WHEN calls > 0 THEN errors END
    WHEN 'session_tokens' THEN CASE WHEN alone THEN nullif(tokens, 0) END
    WHEN 'session_cost' THEN CASE WHEN alone AND tokens > 0 THEN coalesce(cost_usd, 0) END
  END AS DOUBLE) AS x,
  CAST(CASE name WHEN 'tool_errors' THEN calls ELSE 1 END AS DOUBLE) AS y,
  name = 'session_cost' AND unpriced AS is_floor
FROM units
CROSS JOIN (VALUES ('units'), ('records'), ('tool_errors'), ('session_tokens'), ('session_cost')) AS rates (name)
