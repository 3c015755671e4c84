-- doc: scoped_EACH with the path of each row's file. Start here in a query of your own.
-- each: events, tool_calls, tool_results, usage
SELECT r.*, f.path
FROM scoped_EACH r
JOIN files f ON f.file_id = r.file_id
