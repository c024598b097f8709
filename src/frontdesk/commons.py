"""What every surface of one worker stands on."""

from frontdesk.admin.teams import Teams
from frontdesk.core import access
from frontdesk.core.actor import Actor
from frontdesk.core.admin import TeamSettings
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Settings
from frontdesk.core.view import View
from frontdesk.runs import Runs
from frontdesk.runs.conversations import Conversations
from frontdesk.runs.replies import Replies
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.reader import Reader
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation


class Commons:
    def __init__(
        self, settings: Settings, database: Database, redact: Redactor, catalog: Catalog
    ) -> None:
        self.settings = settings
        self.limits = settings.limits
        self.database = database
        self.redact = redact
        self.catalog = catalog
        self.reader = Reader(catalog, settings.limits, redact)
        self.runs = Runs(database, settings.limits, redact)
        self.conversations = Conversations(self.runs, database, redact)
        self.replies = Replies(self.runs, database, redact)
        self.teams = Teams(database, redact, self.runs.notices.publish_settings)

    def view(self, actor: Actor, conversation: Conversation | None, team: TeamSettings) -> View:
        """What `actor` sees of a conversation that they may open. None stands for anyone else's."""
        readable = self.catalog.grants(actor, team.enabled_slices)
        if conversation and access.allows(actor, "read_as_owner", conversation):
            return View(own=True, readable=readable)
        if not access.may(actor, "audit"):
            return View(own=False)
        auditable = self.catalog.grants(actor)
        audits_all = auditable >= self.catalog.all_grants()
        return View(own=False, readable=readable, auditable=auditable, audits_all=audits_all)
