# BEGIN former names, kept until their users have followed.
from orbat.formats.detect import is_saved_roster as is_saved_roster
from orbat.workspace.game_checker import GameChecker as GameChecker

Books = GameChecker
is_saved = is_saved_roster

# END former names
