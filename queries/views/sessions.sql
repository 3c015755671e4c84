-- doc: Each conversation and subagent once, within --since and --until, with its spend. Start here in a query of your own.
SELECT l.id, l.kind, l.source, l.harness, l.host, l.project, l.label, l.version, l.forked_from, l.started_at, l.ended_at,
  s.tokens, s.cost_usd, s.estimated_usd, s.unpriced_tokens,
  l.path, l.log_id, l.file_id, l.identity, l.parent_identity, l.run_identity, l.attempt
FROM scoped_logs l
LEFT JOIN spend s ON s.identity = l.identity AND s.run_identity IS NOT DISTINCT FROM l.run_identity
WHERE l.kind IN ('conversation', 'subagent')
