"""Writes the GitHub workflow that publishes a club's folder."""

import json
import re
from importlib.resources import files
from pathlib import Path

WORKFLOW = Path(".github", "workflows", "site.yml")


def workflow_text(**settings: str) -> str:
    """The template is a working file, since people also copy it by hand. `settings` are its `env` lines."""
    text = (files("orbat.tools.scaffold") / "templates" / WORKFLOW.name).read_text("utf-8")

    def filled(line: re.Match[str]) -> str:
        value = settings.get(line[1].lower())
        return line[0] if value is None else f"  {line[1]}: {json.dumps(value, ensure_ascii=False)}"

    return re.sub(r'(?m)^  ([A-Z]+): ".*"$', filled, text)
