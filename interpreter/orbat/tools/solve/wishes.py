# BEGIN former names
from orbat.tools.solve.encode.decision_variables import Decision as Wish

__all__ = ["Wish"]
# END former names
