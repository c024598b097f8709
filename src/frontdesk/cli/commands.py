"""Every command's arguments and help."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from frontdesk.cli import interpreter
from frontdesk.core.version import version
lazy from frontdesk import demo as shop
lazy from frontdesk.cli import ask as asking
lazy from frontdesk.cli import datasets as drafting
lazy from frontdesk.cli import db as database_files
lazy from frontdesk.cli import doctor as checks
lazy from frontdesk.cli import erase as erasing
lazy from frontdesk.cli import eval as scoring
lazy from frontdesk.cli import plugins
lazy from frontdesk.cli import serve as serving
lazy from frontdesk.cli.listening import claim_port
lazy from frontdesk.cli.target import find_desk, find_settings, named_actor
lazy from frontdesk.cli.token import signed_token

DEFAULT_PORT = 8780

# A pretty traceback can show local variables, and some of those are secrets.
app = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
plugin = Typer(no_args_is_help=True, help="Put the thin host plugins in place.")
db = Typer(no_args_is_help=True, help="Back up the database, or move it to PostgreSQL.")
app.add_typer(plugin, name="plugin")
app.add_typer(db, name="db")

_TARGET = "Your own Desk, found from the current folder."
Target = Annotated[str | None, Option("--desk", metavar="MODULE:ATTR", help=_TARGET)]
DataDir = Annotated[Path | None, Option(help="The data folder.  [default: ./data]")]
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on. 0 picks a free one.")]
Roles = Annotated[list[str] | None, Option("--role", help="A role of the user. Repeat for more.")]
Team = Annotated[str, Option(help="The user's team.")]
Scope = Annotated[str | None, Option(metavar="JSON", help="The user's scope, which slices get.")]


class PluginHost(StrEnum):
    kitchen = "kitchen"
    openclaw = "openclaw"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"frontdesk {version()}")
        raise Exit


@app.callback()
def frontdesk(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Private chat inside any application: with OpenClaw agents and with your own data."""


@app.command()
def serve(
    target: Annotated[str | None, Argument(metavar="[MODULE:ATTR]", help=_TARGET)] = None,
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    data_dir: DataDir = None,
    workers: Annotated[int, Option(min=1, help="How many processes serve.")] = 1,
) -> None:
    """Serve a Desk and print its sign-in link."""
    interpreter.pause_collecting()
    serving.serve(target, data_dir, host, port, workers)


@app.command()
def demo(host: Host = "127.0.0.1", port: Port = DEFAULT_PORT) -> None:
    """Serve an example shop with the concierge in it."""
    shop.run(host, claim_port(host, port))


@app.command()
def ask(
    question: Annotated[str, Argument(help="What to ask. A dash reads it from standard input.")],
    agent: Annotated[str | None, Option(help="Ask this agent, not the concierge.")] = None,
    user: Annotated[str | None, Option(help="Ask as this user, not as the owner.")] = None,
    roles: Roles = None,
    team: Team = "default",
    scope: Scope = None,
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Print one streamed answer, from the concierge or an agent."""
    actor = asking.asker(user, roles or [], team, scope)
    raise Exit(asking.ask(find_desk(target, data_dir), actor, question, agent))


@app.command()
def datasets(
    database: Annotated[str, Argument(help="A SQLite file, or a postgresql:// or mysql:// URL.")],
    schema: Annotated[
        str | None, Option(help="The schemas, with commas, if not the default one.")
    ] = None,
) -> None:
    """Print a Python module of datasets for a database's tables."""
    drafting.run(database, schema)


@app.command("eval")
def evaluate(
    file: Annotated[Path | None, Argument(help="A TOML file of cases.")] = None,
    repeat: Annotated[int, Option(min=1, max=100, help="How often each case is asked.")] = 1,
    threshold: Annotated[
        float, Option(min=0, max=1, help="The lowest pass rate that exits 0.")
    ] = 1,
    jobs: Annotated[int, Option(min=1, max=32, help="How many are asked at once.")] = 4,
    demo: Annotated[
        bool, Option("--demo", help="Ask the example shop, by default its own cases.")
    ] = False,
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Ask a file of questions, and score the answers."""
    plan = scoring.Plan(repeat, threshold, jobs)
    raise Exit(scoring.evaluate(file, plan, target, data_dir, demo=demo))


@app.command()
def doctor(target: Target = None, data_dir: DataDir = None) -> None:
    """Check the whole set-up, and name the fix for each fault."""
    raise Exit(checks.doctor(target, data_dir))


@app.command()
def token(
    user: Annotated[str, Option(help="The user's id.")],
    roles: Roles = None,
    team: Team = "default",
    scope: Scope = None,
    name: Annotated[str | None, Option(help="The name to show.")] = None,
    email: Annotated[str | None, Option(help="The user's email address.")] = None,
    hours: Annotated[float, Option(min=0.001, max=87_600, help="How long it is good for.")] = 12,
    target: Target = None,
) -> None:
    """Print a user token, signed with FRONTDESK_JWT_SECRET."""
    actor = named_actor(user, roles or [], team, name=name, email=email, scope=scope)
    print(signed_token(find_settings(target, None), actor, hours))


@app.command()
def erase(
    user: Annotated[str | None, Option(help="Erase all that is stored of this user.")] = None,
    before: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Erase what is older than this."),
    ] = None,
    team: Annotated[str, Option(help="The team to erase from.")] = "default",
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Erase one user, or all before a date."""
    day = before.date() if before else None
    erasing.run(find_settings(target, data_dir), team, user, day, yes)


@plugin.command()
def install(
    host: Annotated[PluginHost, Argument(help="The program that gets the plugin.")],
    url: Annotated[
        str, Option(help="Where the plugin reaches Frontdesk, with any mount prefix.")
    ] = f"http://127.0.0.1:{DEFAULT_PORT}",
    teams: Annotated[
        list[str] | None,
        Option(
            "--team",
            metavar="KITCHEN=FRONTDESK",
            help="The Frontdesk team that a Kitchen team manages. * is every other Kitchen team.",
        ),
    ] = None,
    auditor: Annotated[
        bool, Option("--auditor", help="Let Kitchen show answers that drew on data.")
    ] = False,
    roles: Annotated[
        list[str] | None,
        Option("--role", help="With --auditor, a role whose slices Kitchen may show. Repeat it."),
    ] = None,
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Install the plugin for ClawKitchen or for the OpenClaw gateway."""
    options = plugins.KitchenOptions(teams or [], auditor, roles or [])
    plugins.install(find_desk(target, data_dir), host.value, url, options)


@db.command()
def backup(
    file: Annotated[Path, Argument(help="The SQLite file to write. It must not exist.")],
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Write a consistent backup, also while Frontdesk runs."""
    database_files.backup(find_settings(target, data_dir), file)


@db.command()
def copy(
    url: Annotated[
        str | None,
        Argument(help="An empty PostgreSQL database.  [default: FRONTDESK_DATABASE_URL]"),
    ] = None,
    target: Target = None,
    data_dir: DataDir = None,
) -> None:
    """Copy the data folder's SQLite database into PostgreSQL."""
    database_files.copy(find_settings(target, data_dir), url)
