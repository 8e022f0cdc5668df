# BEGIN former names, kept until their users have followed.
from orbat.apps.cli.console import padded as padded
from orbat.apps.cli.console import width as width
from orbat.apps.cli.console import wrapped as wrapped


# END former names
