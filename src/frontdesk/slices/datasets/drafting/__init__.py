"""A first module of datasets from a database's own tables, for the host to edit and commit."""
