# BEGIN describe's former names
from orbat.describe.picks import shown_values, stats_of

shown = shown_values
stats = stats_of
# END describe's former names
