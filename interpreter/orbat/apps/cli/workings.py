# BEGIN describe's former names
from orbat.apps.cli.explanation_report import print_explanation

print_workings = print_explanation
# END describe's former names
