"""`frontdesk db`."""

from contextlib import closing
from pathlib import Path

from frontdesk.config import load_settings, own_dir
from frontdesk.core.errors import SettingsError, StoreError
from frontdesk.core.settings import Settings
from frontdesk.store import transfer
from frontdesk.store.database import SQLITE_FILE, Database


def backup(settings: Settings, file: Path) -> None:
    with closing(_existing(settings.database_url, settings)) as source:
        try:
            transfer.backup(source, file)
        except OSError as error:
            raise StoreError(f"Cannot write {file}: {error.strerror}.") from None
    print(f"Wrote {file}.")


def copy(settings: Settings, url: str | None) -> None:
    url = load_settings(database_url=url).database_url if url else settings.database_url
    if not url:
        raise SettingsError("Give the URL of an empty database, or set FRONTDESK_DATABASE_URL.")
    with (
        closing(_existing(None, settings)) as source,
        closing(Database(url, own_dir(settings))) as target,
    ):
        counts = transfer.copy(source, target)
    for table, rows in counts.items():
        print(f"{rows:>10,} {table}")
    print("Copied. Frontdesk uses the copy when FRONTDESK_DATABASE_URL names it.")


def require_database(url: str | None, settings: Settings) -> None:
    """Opening a SQLite file makes it, and a command on a mistyped folder must not succeed."""
    file = own_dir(settings) / SQLITE_FILE
    if not url and not file.exists():
        raise SettingsError(f"There is no database at {file}. Name its folder with --data-dir.")


def _existing(url: str | None, settings: Settings) -> Database:
    require_database(url, settings)
    return Database(url, own_dir(settings))
