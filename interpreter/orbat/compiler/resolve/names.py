# BEGIN old compiler names
from orbat.compiler.resolve.linking.name_lookup import PICKABLE, SELECTABLE

__all__ = ["PICKABLE", "SELECTABLE"]
# END old compiler names
