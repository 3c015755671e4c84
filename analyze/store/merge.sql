-- What becomes of a log when a newer layer has read the same unit. A lower layer is newer.
--   replaced: the later reading has all that it had. It grew, or was repaired.
--   retired:  the later reading is of the same session, but has lost something. It stays as a copy, without its faults.
--   kept:     the unit no longer holds the session, or lies on another machine. It stays as it is.

-- step: merge_contests
WITH units AS (
  SELECT DISTINCT f.layer, f.unit_id, m.machine
  FROM layered_files f
  JOIN merge_machines m ON m.layer = f.layer AND m.host = f.host
)
SELECT o.layer, o.unit_id, n.layer AS later, n.unit_id AS successor, o.machine = n.machine AS same_machine
FROM units o
JOIN units n ON n.unit_id = o.unit_id AND n.layer < o.layer
UNION
SELECT o.layer, o.unit_id, n.layer, n.successor, true
FROM units o
JOIN merge_successors n ON n.unit_id = o.unit_id AND n.layer < o.layer

-- step: merge_logs
WITH involved AS (
  SELECT s.layer, f.unit_id, s.log_id, s.identity, s.id, s.kind, s.run_identity, s.started_at, s.ended_at, s.completeness
  FROM layered_raw_sessions s
  JOIN layered_files f ON f.layer = s.layer AND f.file_id = s.file_id
  WHERE f.unit_id IN (SELECT unit_id FROM merge_contests UNION ALL SELECT successor FROM merge_contests)
), contents AS (
  SELECT layer, log_id, count(DISTINCT call_key) AS calls, bool_or(kind = 'payment') AS paid,
    bool_or(kind = 'defect') AS faulty, bool_or(kind <> 'defect') AS active
  FROM (
    SELECT layer, log_id, 'call' AS kind, row_key AS call_key FROM layered_raw_tool_calls
    UNION ALL SELECT layer, log_id, 'payment', NULL FROM layered_raw_usage
    UNION ALL SELECT layer, log_id, 'attempt', NULL FROM layered_raw_attempts
    UNION ALL SELECT layer, log_id, 'defect', NULL FROM layered_raw_defects
  ) held
  WHERE log_id IN (SELECT log_id FROM involved)
  GROUP BY layer, log_id
)
SELECT l.*, coalesce(c.calls, 0) AS calls, coalesce(c.paid AND c.faulty, false) AS may_be_misnamed,
  -- A record with no activity says how things stand, not what happened, so only its latest reading counts.
  l.kind = 'record' AND NOT coalesce(c.active, false) AS is_state
FROM involved l
LEFT JOIN contents c ON c.layer = l.layer AND c.log_id = l.log_id

-- step: merge_pairs
WITH contested AS (
  SELECT o.*, c.later, c.successor
  FROM merge_logs o
  JOIN merge_contests c ON c.layer = o.layer AND c.unit_id = o.unit_id AND c.same_machine
), matches AS (
  SELECT o.layer, o.log_id, o.later, n.log_id AS later_log
  FROM contested o
  JOIN merge_logs n ON n.layer = o.later AND n.unit_id = o.successor AND n.identity = o.identity
  UNION
  -- A mended header can change an identity, and so can the first records of a run that had only just begun.
  SELECT o.layer, o.log_id, o.later, n.log_id
  FROM contested o
  JOIN merge_logs n ON n.layer = o.later AND n.log_id = o.log_id
  WHERE CASE WHEN o.kind = 'run' THEN n.id = o.id ELSE o.may_be_misnamed END
)
SELECT m.*, o.kind = 'run' AS is_run, o.identity = n.identity AS same_identity,
  CASE
    WHEN o.kind = 'run' THEN n.completeness >= o.completeness
      AND (o.identity = n.identity OR o.started_at IS NULL OR n.started_at <= o.started_at)
    ELSE n.calls >= o.calls AND (o.started_at IS NULL OR n.started_at <= o.started_at AND n.ended_at >= o.ended_at)
  END AS as_long
FROM matches m
JOIN merge_logs o ON o.layer = m.layer AND o.log_id = m.log_id
JOIN merge_logs n ON n.layer = m.later AND n.log_id = m.later_log

-- step: merge_log_fates
WITH unpaid AS (
  SELECT DISTINCT p.layer, p.log_id, p.later, p.later_log
  FROM merge_pairs p
  JOIN layered_raw_usage o ON o.layer = p.layer AND o.log_id = p.log_id
  LEFT JOIN layered_raw_usage n ON n.layer = p.later AND n.log_id = p.later_log AND n.row_key = o.row_key
  WHERE NOT p.is_run AND NOT o.inherited AND o.input + o.cache_read + o.cache_write + o.output > 0 AND n.log_id IS NULL
), judged AS (
  SELECT p.layer, p.log_id, bool_or(coalesce(p.as_long, false) AND u.log_id IS NULL) AS covered, bool_or(p.same_identity) AS continued
  FROM merge_pairs p
  LEFT JOIN unpaid u ON u.layer = p.layer AND u.log_id = p.log_id AND u.later = p.later AND u.later_log = p.later_log
  GROUP BY p.layer, p.log_id
), runs AS (
  -- A run restates its spend as it goes on, so its sessions are replaced with it.
  SELECT l.layer, l.unit_id, l.identity, bool_and(coalesce(j.covered, false)) AS covered
  FROM merge_logs l
  LEFT JOIN judged j ON j.layer = l.layer AND j.log_id = l.log_id
  WHERE l.kind = 'run'
  GROUP BY l.layer, l.unit_id, l.identity
)
SELECT l.layer, l.log_id,
  CASE
    WHEN NOT c.reread THEN 'kept'
    WHEN l.is_state OR j.covered OR r.covered THEN 'replaced'
    WHEN j.continued THEN 'retired'
    ELSE 'kept'
  END AS fate
FROM merge_logs l
JOIN (SELECT layer, unit_id, bool_or(same_machine) AS reread FROM merge_contests GROUP BY layer, unit_id) c
  ON c.layer = l.layer AND c.unit_id = l.unit_id
LEFT JOIN judged j ON j.layer = l.layer AND j.log_id = l.log_id
LEFT JOIN runs r ON r.layer = l.layer AND r.unit_id = l.unit_id AND r.identity = l.run_identity

-- step: merge_file_fates
WITH needed AS (
  SELECT DISTINCT r.layer, r.file_id
  FROM merge_references r
  JOIN merge_log_fates l ON l.layer = r.layer AND l.log_id = r.log_id AND l.fate <> 'replaced'
)
SELECT f.layer, f.file_id,
  CASE WHEN NOT c.reread THEN 'kept' WHEN n.file_id IS NULL THEN 'replaced' ELSE 'retired' END AS fate
FROM layered_files f
JOIN (SELECT layer, unit_id, bool_or(same_machine) AS reread FROM merge_contests GROUP BY layer, unit_id) c
  ON c.layer = f.layer AND c.unit_id = f.unit_id
LEFT JOIN needed n ON n.layer = f.layer AND n.file_id = f.file_id
