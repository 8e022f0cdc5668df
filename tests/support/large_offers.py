"""Books in which every unit offers a kind that has as many items as there are units."""

OFFERS = {
    "may take": "cost 5 points\n  may take up to 2 of Relic",
    "each model may take": "cost 5 points per model\n  each model may take Relic at 1 point\n  may take Flag",
    "must take, with a rule": "must take one of Relic\n  default Relic0\n  may not take Relic1\n"
    '  rule "One": Relic ≤ 1',
}


def book_of(block, count):
    entries = (f"item Relic{n} is Relic\nunit Unit{n} in Troops\n  {block}\n" for n in range(count))
    return 'rulebook "Many"\ncategory Troops\nkind Relic\nitem Flag\n' + "".join(entries)
