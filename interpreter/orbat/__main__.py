"""`python -m orbat` is the `orbat` command."""

from orbat.cli.main import main

main()
