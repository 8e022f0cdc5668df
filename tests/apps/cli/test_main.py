"""`orbat --help`."""

import click

from orbat.apps.cli.main import orbat


def test_help_lists_the_commands_as_click_would():
    context = click.Context(orbat)
    ours, clicks = context.make_formatter(), context.make_formatter()
    orbat.format_commands(context, ours)
    click.Group.format_commands(orbat, context, clicks)
    assert ours.getvalue() == clicks.getvalue()


def test_help_imports_no_command(orbat_command):
    imports = orbat_command("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "orbat.apps.cli.main" in imports
    assert "orbat.engine" not in imports
