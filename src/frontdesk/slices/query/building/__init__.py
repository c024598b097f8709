"""From checked stages to one SQLAlchemy statement. Nothing here does I/O."""
