# BEGIN former names, kept until their users have followed.
from orbat.workspace.rulebook_reader import RulebookReader as RulebookReader
from orbat.workspace.rulebook_reader import grammar as grammar
from orbat.workspace.rulebook_reader import grammar_text as grammar_text
from orbat.workspace.rulebook_reader import parse_source as parse_source

Reader = RulebookReader

# END former names
