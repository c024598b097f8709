import pytest

from frontdesk.models.errors import ModelRefused


def nested(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, nested("Too much.", code="context_length_exceeded"), "too_long"),
        (400, nested("prompt is too long: 210000 tokens > 200000 maximum"), "too_long"),
        (400, {"message": "This model's maximum context length is 4096 tokens."}, "too_long"),
        (400, nested("The decoder prompt is longer than the maximum model length."), "too_long"),
        (400, [nested("The input token count exceeds the maximum number of tokens")], "too_long"),
        (400, {"message": "Input is too long for requested model."}, "too_long"),
        (422, {"error": "`inputs` tokens + `max_new_tokens` must be <= 4096"}, "too_long"),
        (500, nested("Context size has been exceeded."), "too_long"),
        (413, "<h1>413 Request Entity Too Large</h1>", "too_long"),
        (400, nested("input length and `max_tokens` exceed context limit"), "too_long"),
        (400, {"message": "too many tokens: the prompt cannot have over 4081"}, "too_long"),
        (429, nested("Request too large: Limit 30000, Requested 45000."), "too_long"),
        (504, nested("context deadline exceeded"), "server"),
        (429, {"message": "Too many tokens, please wait before trying again."}, "rate_limit"),
        (400, nested("Your credit balance is too low."), "no_credit"),
        (400, nested("You have reached your specified API usage limits."), "usage_limit"),
        (400, nested("Filtered.", code="content_filter"), "filtered"),
        (500, nested("tools param requires --jinja flag"), "no_tools"),
        (400, nested('"auto" tool choice requires --enable-auto-tool-choice'), "no_tools"),
        (400, nested("gemma does not support tools"), "no_tools"),
        (400, [nested("API key not valid. Please pass a valid API key.")], "key"),
        (404, nested("The model `x` does not exist.", type="invalid_request_error"), "no_model"),
        (404, nested("model: x", type="not_found_error"), "no_model"),
        (404, nested("No.", code="DeploymentNotFound"), "no_model"),
        (404, {"detail": "Not Found"}, "wrong_format"),
        (404, "404 page not found", "wrong_format"),
        (422, {"detail": [{"msg": "Extra", "input": "What is my context window?"}]}, "rejected"),
        (529, nested("Overloaded", type="overloaded_error"), "server"),
    ],
)
def test_each_servers_own_words_are_understood(status, body, cause):
    assert ModelRefused(status, body).cause == cause


def test_the_share_that_fits_comes_from_the_servers_numbers():
    said = "request (8000 tokens) exceeds the available context size (2000 tokens)"
    assert ModelRefused(400, nested(said, code=400)).share_that_fits == 0.25
    assert (
        ModelRefused(400, nested("It exceeds the context size.", code=400)).share_that_fits is None
    )
