# BEGIN former names, kept until their users have followed.
from orbat.formats.xlsx import workbook_grids as workbook_grids


# END former names
