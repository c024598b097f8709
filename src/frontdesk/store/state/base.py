"""What the stored state is built from."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class State(BaseModel):
    """snake_case in Python, camelCase in the database."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        protected_namespaces=(),
        defer_build=True,
    )
