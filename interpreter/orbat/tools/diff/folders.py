# BEGIN describe's former names
from orbat.tools.diff.versions import BookPair
from orbat.tools.diff.versions import book_by_book as book_by_book

Pairing = BookPair
# END describe's former names
