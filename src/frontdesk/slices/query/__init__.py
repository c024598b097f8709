"""A model's query: parse its formulas, check them, plan the links and build the statement."""
