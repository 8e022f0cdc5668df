# BEGIN former names, kept until their users have followed.
from orbat.tools.scaffold.new_files import rulebook_text as rulebook_text


# END former names
