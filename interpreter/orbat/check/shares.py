# BEGIN describe's former names
from orbat.check.category_bars import CategoryTotal, category_bars

Share = CategoryTotal
shares = category_bars
# END describe's former names
