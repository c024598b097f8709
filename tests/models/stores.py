"""Credential stores that the real OpenClaw wrote."""

import json
import subprocess
from pathlib import Path

import jwt

from frontdesk.api.hmac_keys import hmac_key
from frontdesk.testing import programs

REFRESH = "the-single-use-refresh-token"
YEAR_2100 = 4_102_444_800_000
_UPSERT = """
const { upsertAuthProfile } = await import(process.argv[1]);
for (const profile of JSON.parse(process.argv[2])) upsertAuthProfile(profile);
process.exit(0);
"""


def access_token(account):
    claims = {"https://api.openai.com/auth": {"chatgpt_account_id": account}}
    return jwt.encode(claims, hmac_key(b"a key that only the token's issuer knows"), "HS256")


def sign_in(account, **fields):
    tokens = {"access": access_token(account), "refresh": f"{REFRESH}-{account}"}
    return {"type": "oauth", "provider": "openai", "expires": YEAR_2100} | tokens | fields


def store(home, shared=None, agent=None):
    """Write profiles, by id, to the shared store and to the store of the agent `work`."""
    own = {"agentDir": str(Path(home) / ".openclaw/agents/work/agent")}
    profiles = [
        {"profileId": id, "credential": credential, **where}
        for where, credentials in ((own, agent), ({}, shared))
        for id, credential in (credentials or {}).items()
    ]
    module = programs.openclaw_modules() / "openclaw/dist/plugin-sdk/provider-auth.js"
    command = [programs.node(), "--input-type=module", "-e", _UPSERT, module, json.dumps(profiles)]
    subprocess.run(command, env={"HOME": str(home), "TMPDIR": str(home)}, check=True)
