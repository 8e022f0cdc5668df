"""Bounds on input, so that a stranger's file gets a quick refusal. docs/limits.md lists them."""

ROSTER_BYTES = 1_000_000
# A BattleScribe roster, and a BattleScribe data set, each unpacked.
SAVED_ROSTER_BYTES = 20_000_000
DATA_SET_BYTES = 500_000_000
# A roster sent as .docx, .pdf or the like, both as it is and unpacked.
DOCUMENT_BYTES = 20_000_000
# Of its XML or HTML. An end tag counts too.
DOCUMENT_TAGS = 100_000
# Not counting its pictures.
RTF_BYTES = 2_000_000
PDF_PAGES = 100
# Drawing instructions and letters share one budget. Either alone may reach its figure.
PDF_DRAWING_BYTES = 2_000_000
PDF_LETTERS = 200_000
# A zip of an event's lists, both as it is and unpacked.
EVENT_ZIP_BYTES = 100_000_000
EVENT_ZIP_FILES = 10_000
# A backup of a player's work in a site, both as it is and unpacked.
BACKUP_BYTES = 100_000_000
BACKUP_FILES = 10_000
RULEBOOK_BYTES = 20_000_000
# A link to an army, unpacked. A phone has to compile the rules in it as soon as it is opened.
LINK_BYTES = 200_000
LINK_FILES = 32
PICKS = 50_000
NESTING = 64
DIGITS = 12

TOO_MANY_PICKS = f"This roster has more than {PICKS:,} picks, which is the most that Orbat checks."
PICKS_TOO_DEEP = f"Picks may be nested at most {NESTING} deep."

# Operators inside one another, through `define`s too. It keeps every stage within Python's stack.
EXPRESSION_DEPTH = 150
# Parts of one expression once `define`s with arguments are written out.
EXPRESSION_PARTS = 50_000
# The same over a whole load: this many, and LOAD_PARTS_EACH more for each expression that is written.
LOAD_PARTS = 75_000
LOAD_PARTS_EACH = 500
# Work on one roster. A step is one pick looked at, or one `define` or `each` entered.
STEPS = 3_000_000
# Repeated squaring would otherwise fill the memory in a few steps.
NUMBER_BITS = 256
