# BEGIN old compiler names
from orbat.compiler.syntax.tree import all_nodes as nodes

__all__ = ["nodes"]
# END old compiler names
