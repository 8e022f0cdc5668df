# BEGIN former names, kept until their users have followed.

from orbat.exchange.importing.spreadsheets.headings import likeness
from orbat.formats import csv
from orbat.formats.grids import Grid


def delimited_grid(data: bytes, name: str) -> Grid:
    return csv.delimited_grid(data, name, likeness)


# END former names
