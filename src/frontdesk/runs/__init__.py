"""The run core: start, follow and stop, for every surface and across workers."""

from frontdesk.runs.core import Runs, Submission
from frontdesk.runs.feed import Follower, View
from frontdesk.runs.notices import Notice
from frontdesk.runs.turn import Driver, Turn

__all__ = ["Driver", "Follower", "Notice", "Runs", "Submission", "Turn", "View"]
