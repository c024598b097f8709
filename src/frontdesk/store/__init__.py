"""Tables, migrations and queries, written once for SQLite and PostgreSQL.

A query is a plain function of a connection. `Database` runs it off the event loop.
"""
