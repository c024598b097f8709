"""Each way in which a model request fails: how to tell it, what a user reads, and the fix."""

import re
from typing import Literal, NamedTuple

from frontdesk.core.errors import Code

Cause = Literal[
    "usage_limit",
    "no_credit",
    "rate_limit",
    "key",
    "no_key",
    "too_long",
    "filtered",
    "no_tools",
    "no_model",
    "wrong_format",
    "server",
    "rejected",
    "malformed",
    "unreachable",
    "certificate",
    "proxy",
    "silent",
    "endless",
    "broken",
    "length",
    "no_answer",
    "kept_calling",
]


class Explanation(NamedTuple):
    code: Code
    message: str
    fix: str = ""
    """For whoever runs the server."""


ASK_ADMIN = "An admin can find the fix with `frontdesk doctor`."
EXPLANATIONS: dict[Cause, Explanation] = {
    "usage_limit": Explanation("MODEL_RATE_LIMITED", "The model's usage limit is reached. {when}"),
    "no_credit": Explanation(
        "MODEL_RATE_LIMITED", "The model account is out of credit. Check its billing."
    ),
    "rate_limit": Explanation(
        "MODEL_RATE_LIMITED",
        "The model is getting too many requests. Try again shortly.",
        "If it lasts, raise the account's rate limit with the provider.",
    ),
    "key": Explanation(
        "MODEL_UNAUTHORIZED",
        "The model server refused Frontdesk's key or sign-in.",
        "Check FRONTDESK_MODEL_KEY. A key that goes in another header, such as Azure's api-key, "
        "belongs in FRONTDESK_MODEL_HEADERS.",
    ),
    "no_key": Explanation(
        "MODEL_UNAUTHORIZED",
        "Frontdesk could not get the model's key.",
        "The function given as model_key must return the key as one line of text.",
    ),
    "too_long": Explanation(
        "MODEL_FAILED",
        "This question is too long for the model's context, even without earlier messages. "
        "Ask a shorter one, or for less data.",
        "Give the model a larger context: --ctx-size for llama.cpp, --max-model-len for vLLM, "
        "OLLAMA_CONTEXT_LENGTH for Ollama.",
    ),
    "filtered": Explanation(
        "MODEL_FAILED",
        "The model's content filter blocked this question or its answer. Try other words.",
        "If ordinary questions are blocked, loosen the content filter with the provider.",
    ),
    "no_tools": Explanation(
        "MODEL_FAILED",
        f"The model server is not set up for tools, so it cannot read any data. {ASK_ADMIN}",
        "Use a model that can call tools. Start llama.cpp with --jinja, and vLLM with "
        "--enable-auto-tool-choice and the model's --tool-call-parser.",
    ),
    "no_model": Explanation(
        "MODEL_FAILED",
        "The model server has no model of this name{status}.",
        "Check FRONTDESK_MODEL, and the model in the team's settings. For Azure, check the "
        "deployment's name.",
    ),
    "wrong_format": Explanation(
        "MODEL_FAILED",
        f"The model server does not serve this API format at this address{{status}}. {ASK_ADMIN}",
        "Set FRONTDESK_MODEL_API to the format that it speaks (responses, chat or anthropic), and "
        "check FRONTDESK_MODEL_URL, which often ends in /v1.",
    ),
    "server": Explanation("MODEL_FAILED", "The model server failed{status}. Try again."),
    "rejected": Explanation(
        "MODEL_FAILED",
        f"The model server rejected the request{{status}}. {ASK_ADMIN}",
        "Check FRONTDESK_MODEL, FRONTDESK_MODEL_URL and FRONTDESK_MODEL_OPTIONS.",
    ),
    "malformed": Explanation(
        "MODEL_FAILED", "The model server sent a malformed or oversized event."
    ),
    "unreachable": Explanation(
        "MODEL_UNREACHABLE",
        "The model server cannot be reached.",
        "Check FRONTDESK_MODEL_URL, and that the server runs. Behind a proxy, set HTTPS_PROXY.",
    ),
    "certificate": Explanation(
        "MODEL_UNREACHABLE",
        f"The model server's TLS certificate is not trusted. {ASK_ADMIN}",
        "Set SSL_CERT_FILE to a PEM file with the authority that signed it, and check that it is "
        "current and names the host of FRONTDESK_MODEL_URL.",
    ),
    "proxy": Explanation(
        "MODEL_UNREACHABLE",
        "The model server cannot be reached through the proxy.",
        "Check HTTPS_PROXY and HTTP_PROXY, which take an http: or https: URL with any user name "
        "and password in it. To go direct, add the server's host to NO_PROXY.",
    ),
    "silent": Explanation(
        "MODEL_UNREACHABLE",
        "The model made no progress for {seconds:g} seconds.",
        "For a slow model, raise limits.model_silence_seconds.",
    ),
    "endless": Explanation(
        "MODEL_INCOMPLETE",
        "The model went on for too long without finishing. Try again.",
        "For a slow model, raise limits.model_round_seconds.",
    ),
    "broken": Explanation(
        "MODEL_INCOMPLETE", "The model's stream ended before the answer was complete."
    ),
    "length": Explanation(
        "MODEL_INCOMPLETE",
        "The model's answer was cut short by its length limit.",
        "Raise the output length in FRONTDESK_MODEL_OPTIONS, or the server's context.",
    ),
    "no_answer": Explanation("MODEL_INCOMPLETE", "The model gave no answer. Try again."),
    "kept_calling": Explanation(
        "MODEL_INCOMPLETE", "The model kept asking for data and gave no answer. Try again."
    ),
}

# Servers agree on no codes, so their words decide. The first that matches counts.
_SIGNS: dict[Cause, str] = {
    "usage_limit": r"usage_limit_reached|reached your specified .{0,20}usage limit",
    "no_credit": r"insufficient[_ ](quota|credit|balance)|billing_(hard_limit|error|not_active)"
    r"|usage_not_included|credit balance",
    "too_long": r"context.{0,3}(length|size|window|limit|overflow)|max_model_len"
    r"|maximum model length|(prompt|input).{0,40}(exceeds|longer than)"
    r"|(prompt|input|request|message)s?( is| was)?.too.(long|large)|maximum prompt length"
    r"|exceeds? the maximum number of tokens|tokens exceeds? the (configured )?limit"
    r"|too many (input )?tokens|max_new_tokens. must be <=|reduce the length of",
    "rate_limit": r"rate.?limit",
    "filtered": r"content.(filter|policy|management policy)|ResponsibleAIPolicy",
    "no_tools": r"--jinja|--enable-auto-tool-choice|not support (tool|function)"
    r"|(tool|function)(s| calling| use)? (is|are) not (supported|enabled)",
    "key": r"api key not valid|invalid_api_key|authentication_error",
    "no_model": r"model_not_found|DeploymentNotFound|not_found_error model:|invalid model"
    r"|model.{0,100}(not found|does not exist)",
    "rejected": r"invalid_(request|prompt|encrypted)",
}
_BY_STATUS: dict[int, Cause] = {
    401: "key",
    402: "no_credit",
    403: "key",
    404: "wrong_format",
    405: "wrong_format",
    407: "proxy",
    408: "server",
    409: "server",
    413: "too_long",
    429: "rate_limit",
    501: "wrong_format",
}


def cause_of(status: int | None, words: str) -> Cause:
    """`words` are the code, type and message of the server's error."""
    signed = (cause for cause, sign in _SIGNS.items() if re.search(sign, words, re.IGNORECASE))
    cause = next(signed, None)
    if status is None:
        return cause or "server"
    if status == 429 and cause == "too_long" and "too large" not in words:
        return "rate_limit"  # It may advise shorter prompts, but this one will do in a while.
    if cause and cause != "rejected":
        return cause
    return _BY_STATUS.get(status, "server" if status >= 500 else "rejected")
