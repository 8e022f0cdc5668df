# BEGIN former names, kept until their users have followed.
from orbat.workspace.imported.saved_rosters import option_at_path as option_at_path

offered = option_at_path

# END former names
