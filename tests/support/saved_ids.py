"""The ids in a saved roster, in a form that ignores order and how like picks are grouped."""

from collections import Counter


def entry_ids(element, above=()):
    """How many the roster has of each `entryId`, under each chain of others."""
    found = Counter()
    for each in (*element.iterfind("{*}forces/*"), *element.iterfind("{*}selections/*")):
        place = (*above, each.get("entryId"))
        found += Counter({place: int(each.get("number", 1))}) + entry_ids(each, place)
    return found
