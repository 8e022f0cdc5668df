"""The workbench's JSON API, with no web framework. apps/server serves it, and interpreter/page uses it."""
