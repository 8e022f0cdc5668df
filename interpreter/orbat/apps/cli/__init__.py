"""The `orbat` command. Each subcommand has a file of its name, and `main` puts them together."""

# BEGIN former names
from orbat.base import extras as extras

# END former names
