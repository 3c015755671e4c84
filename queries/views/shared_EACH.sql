-- doc: The keys that several rows of countable_EACH have.
-- each: events, tool_calls, tool_results
-- materialise: true
SELECT row_key FROM countable_EACH GROUP BY row_key HAVING count(*) > 1
