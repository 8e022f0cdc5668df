"""`orbat serve`."""

import os
import sys
from contextlib import suppress

import click

from orbat.apps.cli.console import Console, refuse, require_extra

# A browser keeps drafts by address, so the port is the same from one run to the next.
_PORT = 8420


@click.command("serve")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--port",
    metavar="N",
    default=_PORT,
    type=click.IntRange(0, 65535),
    help=f"The port on 127.0.0.1; {_PORT} if left out, and 0 for any that is free.",
)
def serve(folder: str, port: int) -> None:
    """Open the workbench: build a list and try a house rule in the browser.

    It works on the rosters and rulebooks in DIR, or in this folder, and only this computer can reach it.

    \b
    Examples:
      orbat serve
      orbat serve my-armies --port 9000
    """
    require_extra("web", "The workbench")
    # Imported here, because it needs the extra.
    from orbat.apps.server.http import HOST, Server, listen

    try:
        listener = listen(port)
    except OSError as error:
        refuse(
            f"port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            f"If the workbench is running already, open http://{HOST}:{port}/. Otherwise pass --port N."
        )
    port = listener.getsockname()[1]
    address, running = f"http://{HOST}:{port}/", Server(folder, port)
    Console().line(f"The workbench for {os.path.abspath(folder)} is at ", (address, "bold"))
    Console().line("Leave this running while you use it. Ctrl-C stops it.")
    sys.stdout.flush()
    if sys.stdout.isatty():
        with suppress(OSError):
            click.launch(address)
    # Switch threads more often, so that a check does not wait long behind a running search.
    sys.setswitchinterval(0.001)
    with listener, suppress(KeyboardInterrupt):
        running.run([listener])
