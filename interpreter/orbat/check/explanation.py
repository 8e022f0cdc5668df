# BEGIN describe's former names
from orbat.check.explain import explain as explain
# END describe's former names
