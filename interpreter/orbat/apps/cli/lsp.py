"""`orbat lsp`."""

import click

from orbat.apps.cli.extras import require


@click.command("lsp")
def lsp() -> None:
    """Serve an editor over standard input and output, with the Language Server Protocol.

    An editor starts this by itself, once it has been told of it.

    \b
    Example, in Neovim's init.lua:
      vim.lsp.config('orbat', { cmd = { 'orbat', 'lsp' }, filetypes = { 'orbat', 'roster' } })
    """
    require("lsp", "The editor server", "pygls")
    from orbat.apps.lsp.server import serve

    serve()
