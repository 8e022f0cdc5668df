# BEGIN former names, kept until their users have followed.
from orbat.formats.event_zips import files_in as files_in
from orbat.formats.event_zips import is_event as is_event
from orbat.formats.event_zips import why_not_a_list as why_not_a_list


# END former names
