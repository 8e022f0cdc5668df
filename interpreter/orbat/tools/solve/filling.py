# BEGIN former names
from orbat.tools.solve.fill import fill

__all__ = ["fill"]
# END former names
