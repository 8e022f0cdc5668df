# BEGIN former names, kept until their users have followed.

from .read_headings import heading_score

likeness = heading_score

# END former names
