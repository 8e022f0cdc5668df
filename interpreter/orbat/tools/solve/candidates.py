# BEGIN former names
from orbat.tools.solve.encode.candidates import Scope, stands_alone

__all__ = ["Scope", "stands_alone"]
# END former names
