# BEGIN old compiler names
from orbat.compiler.syntax.line_structure import comments, every_line, is_row

__all__ = ["comments", "every_line", "is_row"]
# END old compiler names
