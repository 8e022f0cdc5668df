"""`python -m orbat` is the `orbat` command."""

from orbat.apps.cli.main import main

main()
