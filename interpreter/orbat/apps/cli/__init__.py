"""The `orbat` command. Each subcommand has a file of its name, and `main` puts them together."""
