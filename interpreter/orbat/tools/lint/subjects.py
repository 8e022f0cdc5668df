# BEGIN former names, kept until their users have followed.
from orbat.workspace.file_loader import FileLoader as FileLoader
from orbat.workspace.file_loader import LoadedFile as LoadedFile
from orbat.workspace.lookup import References as References

Opener = FileLoader
Subject = LoadedFile
Stack = References

# END former names
