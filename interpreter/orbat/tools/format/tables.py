# BEGIN old compiler names
from orbat.tools.format.spacing import aligned_rows as aligned

__all__ = ["aligned"]
# END old compiler names
