# BEGIN former names, kept until their users have followed.
from orbat.apps.workbench.file_list import list_files as list_files

contents = list_files

# END former names
