"""Fixed limits on input. The ones that a host may change are in `settings.Limits`."""

MIB = 1024 * 1024

MESSAGE_CHARS = 200_000
PROSE_CHARS = 20_000
FREE_JSON_BYTES = 32 * 1024
JSON_DEPTH = 32
JSON_VALUES = 500_000

ATTACHMENTS = 8
ATTACHMENT_BYTES = 10 * MIB
ATTACHMENTS_TOTAL_BYTES = 50 * MIB

BODY_BYTES = 2 * MIB
# Base64 makes files a third larger.
UPLOAD_BODY_BYTES = ATTACHMENTS_TOTAL_BYTES * 4 // 3 + BODY_BYTES
FRAME_BYTES = 25 * MIB

TOOL_DETAIL_CHARS = 4_000
SECRET_CHARS = 17_000
MARKS_PER_RUN = 2_000
PAGE_DEFAULT = 50
PAGE_MAX = 200


def page_size(wanted: int | str | None) -> int:
    """A usable page size: the default for anything that is not a positive number."""
    try:
        size = int(wanted or 0)
    except ValueError:
        size = 0
    return min(size, PAGE_MAX) if size > 0 else PAGE_DEFAULT
