# BEGIN describe's former names
from orbat.tools.diff.summary import summarise

told = summarise
# END describe's former names
