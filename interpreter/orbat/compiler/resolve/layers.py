# BEGIN old compiler names
from orbat.compiler.resolve.statements.top_level import ResolvedBlock as Layer

__all__ = ["Layer"]
# END old compiler names
