-- id: coordination-tools-missing
-- severity: error
-- summary: A root builds JSON-RPC calls by hand and makes no native coordination call.
-- quiet: It only talks about MCP, or it also has the native tools.
-- needs: raw_tool_calls WHERE intent = 'json-rpc'
-- param: min_calls = 2 (calls built by hand)
-- label: NO TOOLS
-- lead: 40
-- explains: tools missing
-- message: built {{count .count "JSON-RPC call"}} by hand and made no native coordination call
-- advice: The coordination server was configured, but its tools never reached the harness. Fix how that
--   placement mounts MCP tools, or refuse such roots at admission.
SELECT log_id, file_id, line, ts, CAST(NULL AS VARCHAR) AS signature, tool || ' ' || call_id AS excerpt
FROM (
  SELECT main_log AS log_id, file_id, line, ts, tool, call_id, intent,
    sum(CASE WHEN intent = 'json-rpc' THEN 1 ELSE 0 END) OVER (PARTITION BY identity) AS by_hand,
    count(*) OVER (PARTITION BY identity) AS in_all
  FROM counted_tool_calls
  WHERE intent IN ('json-rpc', 'coordination')
) calls
CROSS JOIN params
WHERE by_hand = in_all AND by_hand >= min_calls
