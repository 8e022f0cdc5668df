# BEGIN former names
from orbat.tools.solve.encode.candidates import CandidateTree as Scope
from orbat.tools.solve.encode.game_index import has_separate_picks as stands_alone

__all__ = ["Scope", "stands_alone"]
# END former names
