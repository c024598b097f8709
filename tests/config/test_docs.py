"""docs/settings.md lists every setting with its true default."""

import re
from pathlib import Path

from frontdesk.config.layers import section_of
from frontdesk.core.settings import GatewaySettings, Settings

PAGE = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
ROWS = {
    cells[0].strip("`"): cells[1:]
    for row in re.findall(r"^\| (`[\w.]+` \|.*)\|$", PAGE, re.MULTILINE)
    if (cells := [cell.strip() for cell in row.split("|")])
}


def fields(model, prefix=""):
    for name, field in model.model_fields.items():
        key, section = prefix + (field.alias or name), section_of(model, name)
        if section and section is not GatewaySettings:
            yield from fields(section, f"{key}.")
        if not section or field.default is None:
            yield key, field


FIELDS = dict([*fields(Settings), *fields(GatewaySettings)])


def test_every_setting_has_a_row_and_every_row_a_setting():
    assert ROWS.keys() == FIELDS.keys()


def test_the_defaults_are_the_real_ones():
    plain = {
        key: f.default for key, f in FIELDS.items() if isinstance(f.default, str | int | float)
    }
    written = {key: ROWS[key][-2].strip("`").replace(",", "").lower() for key in plain}
    assert written == {key: str(default).lower() for key, default in plain.items()}


def test_every_gateway_variable_is_listed():
    for name, field in GatewaySettings.model_fields.items():
        assert name == "paths" or ROWS[field.alias][0] == f"`OPENCLAW_{name.upper()}`"
