# BEGIN former names
from orbat.tools.solve.fix import fix

__all__ = ["fix"]
# END former names
