# BEGIN describe's former names
from orbat.check.category_bars import CategoryBar, category_bars

Share = CategoryBar
shares = category_bars
# END describe's former names
