import os
import signal
import subprocess
from pathlib import Path

import pytest

from frontdesk.cli.ask import Screen
from frontdesk.core.events import Delta, Snapshot, Stopped
from frontdesk.testing import Call, Fail, Hold, wait_until
from tests.commands import FRONTDESK, frontdesk, gateway_variables, model_variables

SHOP = '''
from frontdesk import Desk, SliceContext

desk = Desk()

@desk.slice(label="Payroll", href="/payroll", role="finance")
def payroll(ctx: SliceContext) -> str:
    """What was paid."""
    return str(ctx.actor.scope["paid"])
'''


def test_the_answer_alone_goes_to_standard_output(model):
    Path("shop.py").write_text(SHOP)
    script = model.script(Call("read_payroll"), "It was 4,217, or 9,999.")
    options = ["--desk", "shop:desk", "--role", "finance", "--scope", '{"paid": 4217}']
    done = frontdesk("ask", script.marker, *options, **model_variables(model))
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "It was 4,217, or 9,999.\n",
        "Sources: Payroll\nCould not be matched to the data that was read: 9,999\n",
    )


def test_a_named_user_has_only_the_named_roles(model, gateway):
    options = ["--agent", "main", "--user", "clerk"]
    done = frontdesk("ask", "Hello", *options, **gateway_variables(gateway))
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: ")


def test_an_agent_answers_a_question_from_standard_input(model, gateway):
    script = model.script("Grüße")
    typed = f"\ufeff{script.marker}\r\nüber"
    done = frontdesk("ask", "-", "--agent", "main", stdin=typed, **gateway_variables(gateway))
    assert (done.returncode, done.stdout) == (0, "Grüße\n")
    assert script.requests[0].text == f"{script.marker}\nüber"


def test_a_failure_keeps_the_text_and_sets_the_status(model):
    done = frontdesk("ask", model.script("Half", Fail()).marker, **model_variables(model))
    assert (done.returncode, done.stdout) == (1, "Half\n")
    assert "Error: " in done.stderr


def test_text_streams_and_an_interrupt_stops_the_agent(model, gateway):
    script = model.script("The first words. ", Hold(), "Never shown.")
    command = [FRONTDESK, "ask", script.marker, "--agent", "desk"]
    env = os.environ | gateway_variables(gateway)
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    # A background job, as in CI, would pass on that it ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=env, **pipes) as ask:
        signal.signal(signal.SIGINT, before)
        assert ask.stdout.read(9) == b"The first"
        ask.send_signal(signal.SIGINT)
        assert b"Traceback" not in ask.communicate()[1]
    assert ask.returncode == 130
    wait_until(lambda: script.hung_up)


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ([Delta(text="\x1b]0;title\x07a\rb\x9b2J\tc")], "]0;titleab2J\tc\n"),
        ([Delta(text="One"), Snapshot(text="One two", marks=[])], "One two\n"),
        ([Delta(text="One"), Snapshot(text="Two", marks=[]), Delta(text="\n")], "One\nTwo\n"),
    ],
    ids=["controls", "caught-up", "replaced"],
)
def test_what_the_terminal_shows(capsys, events, shown):
    screen = Screen()
    for event in [*events, Stopped()]:
        screen.show(event)
    assert capsys.readouterr().out == shown
