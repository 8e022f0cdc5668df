# BEGIN former names, kept until their users have followed.
from orbat.apps.cli.print import print_sheet as print_sheet


# END former names
