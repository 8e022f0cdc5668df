# BEGIN describe's former names
from orbat.describe.clauses import offer_opening as offer_opening
# END describe's former names
