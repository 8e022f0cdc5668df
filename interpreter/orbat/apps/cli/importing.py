# BEGIN former names, kept until their users have followed.
from orbat.apps.cli.import_ import import_data as import_data


# END former names
