"""`orbat lsp`."""

import click

from orbat.apps.cli.console import require_extra


@click.command("lsp")
def lsp() -> None:
    """Serve an editor over standard input and output, with the Language Server Protocol.

    An editor starts this by itself, once it has been told of it.

    \b
    Example, in Neovim's init.lua:
      vim.lsp.config('orbat', { cmd = { 'orbat', 'lsp' }, filetypes = { 'orbat', 'roster' } })
    """
    require_extra("lsp", "The editor server")
    # Imported here, because it needs the extra.
    from orbat.apps.lsp.server import serve

    serve()
