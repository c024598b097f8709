import subprocess
import sys
from importlib.metadata import version

from tests.commands import frontdesk


def test_help_loads_no_server_database_or_model_code():
    command = [sys.executable, "-X", "importtime", "-m", "frontdesk", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"aiohttp", "fastapi", "pydantic", "rich", "sqlalchemy", "uvicorn"}
    assert "doctor" in done.stdout


def test_version():
    assert frontdesk("--version").stdout == f"frontdesk {version('frontdesk')}\n"
