"""Template rendering for all HTML pages. Each is a single file with no script or network access."""

import zlib

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ..schemas.text import escape_control_characters


def render_template(package: str, template: str, **variables: object) -> str:
    """Render `template` of `package` with `variables`. It may extend base.html and import parts.html."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["hue"] = lambda name: zlib.crc32(name.encode()) % 360
    environment.filters["thousands"] = "{:,}".format
    environment.globals.update(variables)  # Imported macros see only globals.
    return escape_control_characters(environment.get_template(template).render())
