# BEGIN old compiler names
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.syntax.tree import all_statements

__all__ = ["Module", "all_statements"]
# END old compiler names
