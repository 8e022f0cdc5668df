"""The workbench: a JSON API, and the page that uses it."""
