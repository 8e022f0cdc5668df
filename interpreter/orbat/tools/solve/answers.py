# BEGIN former names
from orbat.tools.solve.interface import Answer
from orbat.tools.solve.interface import SearchControl as Effort

__all__ = ["Answer", "Effort"]
# END former names
