"""The run core: start, follow and stop, for every surface and across workers."""

from frontdesk.core.view import View
from frontdesk.runs.core import Runs, Submission
from frontdesk.runs.follower import Batch, Cursor, Follower
from frontdesk.runs.notices import Notice
from frontdesk.runs.turn import Driver, Turn

__all__ = ["Batch", "Cursor", "Driver", "Follower", "Notice", "Runs", "Submission", "Turn", "View"]
