# BEGIN describe's former names
from orbat.describe.english_clauses import main_category

home_of = main_category
# END describe's former names
