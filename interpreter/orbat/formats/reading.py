# BEGIN former names, kept until their users have followed.
from orbat.formats.roster_text import max_bytes as max_bytes
from orbat.formats.roster_text import roster_text as roster_text


# END former names
