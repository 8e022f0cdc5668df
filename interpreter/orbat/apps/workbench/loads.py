# BEGIN former names, kept until their users have followed.
from orbat.apps.workbench.rulebooks import FolderRulebooks as FolderRulebooks
from orbat.apps.workbench.rulebooks import HeaderOverrides as HeaderOverrides

Loads = FolderRulebooks
Terms = HeaderOverrides

# END former names
