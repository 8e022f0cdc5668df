"""A house rule does not miss an ally whose book declares the same names for itself."""

from support.books import checker

UNITS = "category Core\nkind Hero\nunit Levy in Core\nunit Mage is Hero in Core\n"
HOST = f'rulebook "Men"\n{UNITS}force Friends in Core\n  from "elves": Core'
ELVES = f'rulebook "Elves"\n{UNITS}'


def verdicts(line, bases='"book"'):
    book = checker(HOST, f'variant "Club" of {bases}\n{line}', elves=ELVES)
    return [book.check(each, 100).verdict for each in ("Mage", "Friends\n  Mage", "Friends\n  Levy")]


def test_a_ban_on_a_kind_reaches_the_ally_unless_it_names_a_book():
    assert verdicts("ban Hero") == ["illegal", "illegal", "legal"]
    assert verdicts('ban Hero from "book"') == ["illegal", "legal", "legal"]


def test_a_rule_leaves_the_ally_undecided_until_the_variant_names_its_book():
    rule = 'rule "No heroes": Hero = 0'
    assert verdicts(rule) == ["illegal", "undecided", "legal"]
    assert verdicts(rule, '"book", "elves"') == ["illegal", "illegal", "legal"]
