-- id: damaged-log
-- severity: by effect
-- summary: A file has bad framing, or a line that does not parse. What lies past the damage is still read.
-- quiet: A torn tail is only a note where the harness heals it, and nothing on a short copy of a longer log.
-- needs: raw_defects WHERE category = 'framing'
-- label: DAMAGED
-- lead: 75
-- message: {{.detail}}, at {{.place}}{{.others}}{{if .whole_copy}}; a better copy exists{{end}}
-- advice: Restore the file from a copy if you have one. Otherwise "inquest repair" mends what can be mended without loss.
WITH better_copies AS (
  SELECT worse.log_id AS worse_log, best.path AS related_path
  FROM logs worse JOIN logs best ON best.log_id = worse.main_log
  WHERE worse.copy_number > 1 AND worse.kind = 'run' AND NOT best.archived
)
SELECT log_id, file_id, line, ts, kind AS signature, severity, blocks, seq, inherited, byte_offset, ref, detail,
  coalesce(excerpt, detail) AS excerpt, copy_number > 1 AS whole_copy, related_path
FROM faults
LEFT JOIN better_copies ON worse_log = log_id
WHERE category = 'framing'
