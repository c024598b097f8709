"""A toolbox whose audit entries and marks can be looked at."""

import json

from frontdesk.core.actor import Actor
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import Slice, SliceContext, define_slice
from frontdesk.slices.reader import Reader
from frontdesk.slices.tools import Toolbox

BOSS = Actor("boss", roles={"hr"})
CLERK = Actor("clerk")
KEY = "sk-proj-" + "Ab1" * 10


def reader_of(*slices, patterns=(), **limits):
    defined = [each if isinstance(each, Slice) else define_slice(each) for each in slices]
    return Reader(Catalog(defined), Limits(**limits), Redactor(patterns))


class Box(Toolbox):
    def __init__(self, reader, actor=BOSS, enabled=None, **options):
        self.audited = []
        self.marks = []
        options = {"audit": self._keep, "on_mark": self.marks.append, **options}
        super().__init__(reader, SliceContext(actor), enabled, **options)

    async def _keep(self, action, details):
        self.audited.append((action, details))

    async def ask(self, name, /, **arguments):
        return json.loads((await self.call(name, json.dumps(arguments))).text)
