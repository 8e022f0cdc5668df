# BEGIN former names
from orbat.tools.solve.search.cp_sat import SolverResult as Run

__all__ = ["Run"]
# END former names
