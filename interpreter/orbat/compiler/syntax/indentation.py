# BEGIN old compiler names
from orbat.compiler.syntax.line_structure import StatementLine as Line
from orbat.compiler.syntax.line_structure import split_statements as outline
from orbat.compiler.syntax.line_structure import without_comment

__all__ = ["Line", "outline", "without_comment"]
# END old compiler names
