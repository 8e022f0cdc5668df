"""The language server behind `orbat lsp`. Only `server` and `session` need pygls."""
