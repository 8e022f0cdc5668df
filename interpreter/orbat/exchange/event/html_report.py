"""The event as one self-contained page: the table, then each player's findings."""

from collections.abc import Iterator

import jinja2

from orbat.base.text import printable
from orbat.base.version import VERSION
from orbat.exchange.event.results import EventResults


def format_html(register: EventResults) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("orbat.exchange.event"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("event.html").generate(register=register, version=VERSION)
