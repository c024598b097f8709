"""`frontdesk datasets`: prints a module of datasets for an existing database."""

import sys
from pathlib import Path

from sqlalchemy.exc import ArgumentError, DBAPIError

from frontdesk.core.errors import SettingsError
from frontdesk.slices.datasets.drafting.guessing import add_guessed_links
from frontdesk.slices.datasets.drafting.survey import Survey
from frontdesk.slices.datasets.drafting.writing import module_text
from frontdesk.slices.sql.databases import address_of


def run(database: str, schema: str | None) -> None:
    try:
        kind, address = address_of("DATABASE", database)
        if kind == "sqlite" and not Path(address).is_file():
            raise SettingsError(f"There is no file {address}.")
        names = dict.fromkeys(name.strip() or None for name in (schema or "").split(","))
        survey = Survey(kind, address, list(names))
    except DBAPIError as error:
        reason = str(error.orig).strip().splitlines()[0]
        raise SettingsError(f"The database cannot be read: {reason}") from None
    except ArgumentError:
        raise SettingsError("DATABASE is not a valid URL.") from None
    except (ValueError, ImportError) as error:
        raise SettingsError(f"{error}.") from None
    if not survey.tables:
        place = f"The schema {schema}" if schema else "The database"
        others = f" There are: {', '.join(survey.other_schemas)}." if survey.other_schemas else ""
        raise SettingsError(
            f"{place} has no tables that can be read. For another schema, give --schema.{others}"
        )
    add_guessed_links(survey)
    text = module_text(survey, kind, database if kind == "sqlite" else address)
    # Python reads a module as UTF-8, whatever the terminal's encoding.
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
