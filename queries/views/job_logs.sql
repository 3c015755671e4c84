-- doc: The fullest job log of each validation loop, and the log of the run that has its name. That is the job log
--   itself where the run's folder was not read.
-- materialise: true
SELECT j.log_id AS job_log, coalesce(r.main_log, j.log_id) AS log_id, j.label
FROM logs j
LEFT JOIN (
  SELECT source, id, min(main_log) AS main_log FROM logs WHERE kind = 'run' GROUP BY source, id
) r ON r.source = j.source AND r.id = j.id
WHERE j.copy_number = 1 AND j.log_id IN (SELECT log_id FROM raw_attempts WHERE from_job_log)
