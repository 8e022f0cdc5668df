"""Bad input for fuzzing: random runs of the language's words, and real files with small mistakes."""

import re

from hypothesis import strategies as st

from support.paths import CHECKOUT

_GRAMMAR = re.sub(r"//.*", "", (CHECKOUT / "grammar/orbat.lark").read_text("utf-8"))
KEYWORDS = sorted(set(re.findall(r'"([^"\s][^"\n]*)"', _GRAMMAR)))
NUMBERS = [
    "0",
    "1",
    "2",
    "5",
    "2.5",
    "0.001",
    "-1",
    "1,000",
    "999999999999",
    "9" * 5000,
    "1e9",
    "½",
    "²",
    "٣",
]
ODDITIES = [
    "\n",
    "\n  ",
    "\n    ",
    "\t",
    "\r",
    '"',
    '""',
    "#",
    "|",
    "(",
    ")",
    "\0",
    "\x1b[2J",
    "\ufeff",
    "İ",
    "ß",
]
NAMES = [
    "Samurai",
    "Daimyo",
    "Spear",
    "Characters",
    "Regiment",
    "Champion",
    "Save",
    "x",
    '"nippon"',
    '"book"',
]
ROSTER_WORDS = [
    *("Points:", "Army:", "Rulebook:", "House rules:", "Special characters agreed:", "yes", "Total:", "pts"),
    *("Samurai", "Daimyo", "Yari", "Full Command", "Champion", "Empire Allies", "Dragon", "Dispel Scroll"),
    *(
        ":",
        ",",
        "x",
        "2x",
        "(x3)",
        "[",
        "]",
        "-",
        "•",
        "**",
        "++",
        "===",
        "....",
        "with",
        "and",
        "<?xml",
        "\ud800",
    ),
]


def real_files(*patterns):
    return [path for pattern in patterns for path in sorted(CHECKOUT.glob(pattern))]


def random_words(words):
    return st.lists(st.sampled_from([*words, *NUMBERS, *ODDITIES]), max_size=30).map(" ".join)


def damage(text, random, words):
    """Makes one or three mistakes of the kinds that a person makes. Some of the results still load."""
    lines = text.split("\n")
    written = [place for place, line in enumerate(lines) if line.strip() and not line.strip().startswith("#")]
    names = re.findall(r"[A-Z][\w'-]*(?: [A-Z][\w'-]*)*", re.sub(r'#.*|".*"', "", text)) or NAMES
    for _ in range(random.choice((1, 1, 1, 3))):
        place, other = random.choice(written), lines[random.choice(written)]
        line = lines[place]
        indent = line[: len(line) - len(line.lstrip())]

        def swapped(pattern, among, line=line):
            found = list(re.finditer(pattern, line))
            spot = random.choice(found) if found else re.search("$", line)
            return line[: spot.start()] + random.choice(among) + line[spot.end() :]

        slips = [
            lambda: swapped(r"[A-Z][\w'-]*(?: [A-Z][\w'-]*)*", [*names, "this", "parent", "army", "unit"]),
            lambda: swapped(r"[\d.]+", NUMBERS),
            lambda: swapped(r"\b[a-z]+\b|[^\w\s]", words),
            lambda: swapped(r"\S+", ["", *ODDITIES]),
            lambda: swapped(r" |$", [f" {random.choice(words)} {random.choice(names)} "]),
        ]
        edits = ["", f"{line}\n{other}", f"{line}\n{indent}{other.lstrip()}", f"  {line}", line.lstrip()]
        lines[place] = random.choice(slips)() if random.randint(0, 2) else random.choice(edits)
    return "\n".join(lines)
