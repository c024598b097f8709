"""An operator's context, as the prose that goes before their message."""

from frontdesk.core.messages import Context


def compose(message: str, context: Context | None) -> str:
    context = context or Context()
    said = {
        "I am working on the app {}.": context.app_name,
        "Its repository is at {}.": context.repo_path,
        "The directory to work in is {}.": context.directory_path,
        "Extra instructions: {}": context.extra_instructions,
    }
    lines = [line.format(value.strip()) for line, value in said.items() if value and value.strip()]
    return "\n".join([*lines, "", message]) if lines else message
