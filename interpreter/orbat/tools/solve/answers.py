# BEGIN former names
from orbat.tools.solve.interface import Answer, Effort

__all__ = ["Answer", "Effort"]
# END former names
