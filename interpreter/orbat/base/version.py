"""The program and the language are numbered apart."""

VERSION = "0.1.0"
LANGUAGE_VERSION = 1
