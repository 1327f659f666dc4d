"""From a public call to the evaluator: the call as plain data, and the query that answers it."""
