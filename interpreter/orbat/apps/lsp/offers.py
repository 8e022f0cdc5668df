# BEGIN describe's former names
from orbat.describe.clauses import option_price

price_of = option_price
# END describe's former names
