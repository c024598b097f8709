"""`INSERT … ON CONFLICT`, which both databases spell alike."""

from sqlalchemy import Table, TextClause, bindparam, text


def upsert(table: Table, returning: str = "", /, **changes: str) -> TextClause:
    """Inserts a whole row. If its key is taken, sets each of `changes` to its SQL, or does nothing.

    In that SQL `old` is the stored row, and `excluded` the new one.
    """
    names = [column.name for column in table.c]
    action = "DO NOTHING"
    if changes:
        key = ", ".join(column.name for column in table.primary_key)
        assignments = ", ".join(f"{name} = {value}" for name, value in changes.items())
        action = f"({key}) DO UPDATE SET {assignments}"
    statement = (
        f"INSERT INTO {table.name} AS old ({', '.join(names)})"
        f" VALUES (:{', :'.join(names)}) ON CONFLICT {action}"
    )
    if returning:
        statement += f" RETURNING {returning}"
    typed = (bindparam(column.name, type_=column.type) for column in table.c)
    return text(statement).bindparams(*typed)
