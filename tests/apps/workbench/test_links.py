"""Sharing an army by link, and whose rules give a verdict in a site."""

import base64
import hashlib
import json
import shutil
import zlib

import pytest
from attrs import evolve

from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.folder import Folder, list_files
from orbat.apps.workbench.link_format import SharedArmy, pack, unpack
from orbat.apps.workbench.requests import RequestError
from orbat.base import limits
from support.workbench import RouteCaller, saved_roster

BOOK = 'rulebook "Marches"\nuse "parts/troops"\nrule "Few": count of Guard ≤ 2\n'
TROOPS = "category Troops\nunit Guard in Troops\n  cost 10 points\n"
PACK = 'variant "League" of "marches"\namend Guard\n  cost 20 points\n'
LENIENT = 'variant "League" of "league"\ndrop rule "Few"\n'
FORGED_BOOK = 'rulebook "Marches"\ncategory Troops\nunit Guard in Troops\n  cost 1 point\n'
CLUB = {"marches.orbat": BOOK, "parts/troops.orbat": TROOPS, "league.orbat": PACK}
UNPUBLISHED = "bundled:nippon/club-night.orbat"


def army(house_rules="league", book="marches", units="3 Guard"):
    header = f"House rules: {house_rules}\n" if house_rules else ""
    return f"Army: Night Watch\nRulebook: {book}\n{header}Points: 100\n\n{units}\n"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def visit(folder, club=CLUB, terms=None):
    """A player's workbench in a site that has published these files, and whatever is in the folder."""
    write(folder, club)
    listed = (each for each in list_files(Folder(folder))[0] if each.path != UNPUBLISHED)
    call = RouteCaller(folder, published=[evolve(each, published=True) for each in listed], terms=terms)
    call.folder = folder
    return call


@pytest.fixture
def sender(tmp_path):
    return visit(tmp_path / "sender")


@pytest.fixture
def receiver(tmp_path):
    return visit(tmp_path / "receiver")


def link_of(data):
    """Follows the steps in the manual."""
    packed = zlib.compress(data, wbits=-15)
    return "#army=1." + base64.b32encode(hashlib.sha256(packed).digest()[:5] + packed).decode().rstrip("=")


def forged(roster, rules, fingerprint=""):
    return link_of(json.dumps({"roster": roster, "rules": rules, "fingerprint": fingerprint}).encode())


def summary(judged):
    report = judged["report"]
    return report["verdict"], report["costs"].get("points"), judged["rules"] and judged["rules"]["label"]


def kept(receiver, link, with_rules=True):
    path = receiver("link_keep", link=link, with_rules=with_rules)["path"]
    return receiver("build", text=receiver("read", path=path)["text"], path=path)


UNDER_LEAGUE = "illegal", 60, "The club's rules: Marches + League"


def test_a_link_of_the_first_version_still_opens():
    link = (
        "https://example.org/club/#army=1.2G6OBZQAVNLCVSRPFZES2UVSKJZCZSVNWRJDRWUTTWMJWGMT46JJRGK3TEPZHJ"
        "5EUNKFJGUTLKWGIVNNSSNZTF5KS5PZJFCYAJKJ5FEYU7QFFFEYT2PQOVCUVORZJFUZS6PFUVCQSSMQPERVGA2DENRRGUZ3PMCMJRJKUBIA"
    )
    assert unpack(link) == SharedArmy("Army: Ōkami\nDaimyo\n", {"mine.orbat": "ban Dragon\n"}, "0123456789ab")


def test_a_link_that_is_cut_or_changed_anywhere_is_refused():
    sent = SharedArmy(army(), {"mine.orbat": LENIENT}, "0123456789ab")
    link = pack(sent)
    places = range(len(link))
    for cut in [link[:at] for at in places] + [link[:at] + link[at + 1 :] for at in places]:
        with pytest.raises(RequestError, match="cut short or changed"):
            unpack(cut)
    # The last letter may have bits to spare.
    for at in range(len("#army=1."), len(link) - 1):
        with pytest.raises(RequestError, match="cut short or changed"):
            unpack(link[:at] + ("B" if link[at] == "A" else "A") + link[at + 1 :])
    for harmless in (f"<{link}>.", link.lower(), f"{link[:40]}\r\n> {link[40:70]}%0A{link[70:]}"):
        assert unpack(harmless) == sent
    for after in (" See you on Friday", f"\n{link}", "?from=chat", "&from=chat"):
        assert unpack(link + after) == sent


@pytest.mark.parametrize(
    ("link", "status", "words"),
    [
        ("#army=2.ABCD", 422, "newer version"),
        (link_of(b" " * 5_000_000), 413, "too large"),
        ("#army=1." + "A" * 3 * limits.LINK_BYTES, 413, "too large"),
        (forged("", {f"{n}.orbat": "x" for n in range(limits.LINK_FILES + 1)}), 413, "too large"),
        (link_of(b"[" * 100_000), 422, "cut short"),
        (link_of(b"\xff"), 422, "cut short"),
        (forged(5, {}), 422, "cut short"),
        (forged("", {"a.orbat": None}), 422, "cut short"),
        (forged("", {}, "the club's"), 422, "cut short"),
        (forged("\0", {}), 422, "not plain text"),
        *[
            (forged(army(), {path: PACK}), 422, "not allowed")
            for path in (
                "../up.orbat",
                "/top.orbat",
                "bundled:nippon/nippon.orbat",
                "watch.roster",
                "marches/battlescribe/index.json",
                "a\nb.orbat",
                "\ud800.orbat",
                "x" * 300 + ".orbat",
            )
        ],
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_link_gets_a_plain_message(receiver, link, status, words):
    for route in ("link_open", "link_keep"):
        assert words in receiver(route, status, link=link)["error"]
    assert contents(receiver.folder) == CLUB


def test_an_army_too_large_for_a_link_is_refused_at_the_sender(sender):
    assert "too large to share" in sender("link", 413, text=army() + "# padding\n" * 30_000)["error"]


def test_an_army_under_the_clubs_rules_has_one_verdict(sender, receiver):
    made = sender("link", text=army(), drafts={"unused.orbat": LENIENT})
    assert made["files"] == []
    opened = receiver("link_open", link=made["fragment"])
    assert (opened["army"], opened["text"], opened["other"]) == ("Night Watch", army(), None)
    assert summary(opened["club"]) == UNDER_LEAGUE
    assert opened["club"]["is_as_sent"] is True


def test_the_receiver_is_told_when_the_clubs_rules_have_changed(sender, tmp_path):
    later = visit(tmp_path / "later", CLUB | {"league.orbat": PACK.replace("20", "30")})
    club = later("link_open", link=sender("link", text=army())["fragment"])["club"]
    assert (club["is_as_sent"], club["report"]["costs"]["points"]) == (False, 90)


@pytest.mark.parametrize("is_saved", [True, False])
def test_house_rules_travel_and_the_clubs_verdict_is_given_too(sender, receiver, is_saved):
    own = {"mine.orbat": LENIENT}
    write(sender.folder, own if is_saved else {"mine.orbat": PACK})
    link = sender("link", text=army("mine"), drafts={} if is_saved else own)["fragment"]
    opened = receiver("link_open", link=link)
    assert summary(opened["other"]) == ("legal", 60, "Not the club's rules: the link's mine.orbat")
    assert summary(opened["club"]) == UNDER_LEAGUE
    assert (opened["other"]["is_as_sent"], opened["club"]["is_as_sent"]) == (True, False)
    assert opened["files"] == own
    assert contents(receiver.folder) == CLUB
    assert receiver("check", text=army("mine"))["verdict"] == "undecided"

    built = kept(receiver, link)
    assert summary(built) == ("legal", 60, "Not the club's rules: your own from-link-mine.orbat")
    assert built["rules"]["fingerprint"] == opened["sent_fingerprint"]
    titles = {each["path"]: each["title"] for each in receiver("files")["files"]}
    assert titles["from-link-mine.orbat"] == "From a link: League"
    assert "Not the club&#39;s rules" in receiver("print", text=built["text"])["text"]
    assert summary(kept(receiver, link, with_rules=False)) == UNDER_LEAGUE


@pytest.mark.parametrize(
    ("roster", "rules"),
    [
        (army(""), {"marches.orbat": FORGED_BOOK}),
        (army(), {"league.orbat": 'variant "League" of "marches"\ndrop rule "Few"\n'}),
        (army("", "Marches"), {"Marches.orbat": FORGED_BOOK}),
        (army("", "nippon"), {"nippon.orbat": FORGED_BOOK}),
        (army("", "./std/marches"), {"std/marches.orbat": FORGED_BOOK}),
    ],
    ids=["published book", "published pack", "capitals", "bundled book", "standard library"],
)
def test_a_link_cannot_pass_its_rules_off_as_the_clubs(receiver, roster, rules):
    def club_answers():
        return [summary(receiver("build", text=text)) for text in (army(), army("", "nippon", "Daimyo"))]

    before = club_answers()
    link = forged(roster, rules, receiver("check", text=army())["fingerprint"])
    opened = receiver("link_open", link=link)
    assert summary(opened["other"])[::2] == ("legal", f"Not the club's rules: the link's {next(iter(rules))}")
    assert opened["club"]["report"]["verdict"] != "legal"
    verdict, _, label = summary(kept(receiver, link))
    assert verdict == "legal"
    assert label.startswith("Not the club's rules: your own from-link-")
    assert club_answers() == before
    assert contents(receiver.folder).items() >= CLUB.items()


def test_rules_that_work_only_in_place_of_a_clubs_library_are_shown_but_not_kept(receiver):
    link = forged(army(""), {"parts/troops.orbat": TROOPS.replace("10", "1")})
    opened = receiver("link_open", link=link)
    assert summary(opened["other"]) == ("illegal", 3, "Not the club's rules: the link's parts/troops.orbat")
    assert summary(opened["club"]) == UNDER_LEAGUE
    assert "cannot be kept" in receiver("link_keep", 422, link=link, with_rules=True)["error"]
    assert contents(receiver.folder) == CLUB


@pytest.mark.parametrize("house_rules", ["", "none", "mine"])
def test_a_link_cannot_leave_out_the_clubs_only_pack(receiver, house_rules):
    link = forged(army(house_rules), {"mine.orbat": 'variant "League" of "marches"\n'})
    opened = receiver("link_open", link=link)
    assert summary(opened["club"]) == UNDER_LEAGUE
    assert summary(opened["other"])[1] == 30
    assert summary(kept(receiver, link, with_rules=False)) == UNDER_LEAGUE
    assert summary(kept(receiver, link))[1] == 30


def test_the_clubs_pack_is_found_for_a_list_that_names_no_book(tmp_path):
    saved_roster(tmp_path)
    receiver = visit(tmp_path, {"pack.orbat": 'variant "Pack" of "skirmish"\nban Scout\n'})
    opened = receiver("link_open", link=forged("Patrol\n  Scout\n", {}))
    assert summary(opened["club"]) == ("illegal", 7, "The club's rules: Rangers + Pack")
    assert summary(opened["other"]) == ("legal", 7, "Not the club's rules: Rangers without Pack")


def test_an_army_without_the_clubs_pack_is_not_under_the_clubs_rules(tmp_path):
    others = {"cup.orbat": 'variant "Cup" of "league"\n', "east.orbat": 'variant "East" of "empire"\n'}
    player, bare = visit(tmp_path, CLUB | others), army("none", units="Guard")
    label = "Not the club's rules: Marches without Cup or League"
    assert summary(player("build", text=bare)) == ("legal", 10, label)
    assert "Marches without Cup or League" in player("print", text=bare, format="html")["text"]
    assert player("build", text=army("league"))["rules"]["is_clubs"]
    assert player("build", text="Rulebook: nippon\nDaimyo\n")["rules"]["is_clubs"]


def test_an_event_that_allows_no_house_rules_misses_no_pack(tmp_path):
    player = visit(tmp_path, terms=FixedTerms(None, [], None, [], []))
    assert player("build", text=army("none"))["rules"]["label"] == "The club's rules: Marches"


def test_an_army_that_is_kept_on_an_events_page_gets_its_terms(tmp_path):
    receiver = visit(tmp_path, terms=FixedTerms(None, ["league"], "50", ["League"], ["marches"]))
    link = forged(army("mine"), {"mine.orbat": LENIENT, "marches.orbat": FORGED_BOOK})
    built = kept(receiver, link)
    assert (summary(built), built["text"]) == (UNDER_LEAGUE, army().replace("100", "50"))
    assert contents(tmp_path).keys() == {*CLUB, "night-watch.roster"}


def test_bundled_house_rules_that_the_club_does_not_publish_are_not_the_clubs(receiver):
    opened = receiver("link_open", link=forged(army("club-night", "nippon", "Daimyo"), {}))
    assert opened["other"]["rules"]["label"] == "Not the club's rules: Orbat's club-night.orbat"
    assert opened["club"]["rules"]["label"] == "The club's rules: Nippon"


def test_a_players_file_that_hides_a_bundled_book_is_named_as_theirs(sender, receiver):
    text = army("", "nippon", "Daimyo")
    link = sender("link", text=text)["fragment"]
    write(
        receiver.folder,
        {"nippon.orbat": 'rulebook "Nippon"\ncategory Troops\nunit Daimyo in Troops\n  cost 1 point\n'},
    )
    own = "legal", 1, "Not the club's rules: your own nippon.orbat"
    assert summary(receiver("build", text=text)) == own
    opened = receiver("link_open", link=link)
    assert (summary(opened["other"]), opened["other"]["is_as_sent"]) == (own, False)
    assert (opened["club"]["rules"]["label"], opened["club"]["is_as_sent"]) == (
        "The club's rules: Nippon",
        True,
    )


def test_a_file_that_hides_a_book_under_the_clubs_pack_is_noticed(tmp_path):
    player = visit(tmp_path, {"pack.orbat": 'variant "Pack" of "nippon"\n'})
    drafts = {"nippon.orbat": FORGED_BOOK}
    built = player("build", text=army("pack", "nippon"), drafts=drafts)
    assert built["rules"]["label"] == "Not the club's rules: your own nippon.orbat"


def test_outside_a_site_nobody_is_said_to_own_the_rules(tmp_path):
    write(tmp_path, CLUB)
    assert RouteCaller(tmp_path)("build", text=army())["rules"] is None


def test_keeping_replaces_no_file_and_no_draft_and_keeps_a_link_only_once(receiver):
    own = {"mine.orbat": PACK, "from-link-mine.orbat": PACK, "night-watch.roster": "Guard\n"}
    write(receiver.folder, own)
    request = {
        "link": forged(army("mine"), {"mine.orbat": LENIENT, "unused.orbat": PACK}),
        "drafts": {"from-link-mine-2.orbat": PACK, "night-watch-2.roster": "2 Guard\n"},
    }
    for _ in range(2):
        assert receiver("link_keep", with_rules=True, **request)["path"] == "night-watch-3.roster"
    added = {"from-link-mine-3.orbat": LENIENT, "night-watch-3.roster": army("from-link-mine-3")}
    assert contents(receiver.folder) == CLUB | own | added


def test_files_in_folders_that_use_each_other_still_do_once_kept(tmp_path):
    club = {f"game/{path}": text for path, text in CLUB.items()}
    sender, receiver = visit(tmp_path / "a", club), visit(tmp_path / "b", club)
    own = {
        "game/mine.orbat": LENIENT + 'use "more/mine"\n',
        "game/more/mine.orbat": 'use "../parts/troops"\nunit Hound in Troops\n  cost 5 points\n',
    }
    write(sender.folder, own)
    made = sender("link", text=army("mine", units="3 Guard\nHound"), path="game/watch.roster")
    assert made["files"] == list(own)
    opened = receiver("link_open", link=made["fragment"])
    assert (summary(opened["other"])[:2], opened["other"]["is_as_sent"]) == (("legal", 65), True)
    assert opened["club"]["rules"]["label"] == "The club's rules: Marches + League"
    assert summary(kept(receiver, made["fragment"]))[:2] == ("legal", 65)


def test_rules_that_do_not_load_travel_too(sender, receiver):
    made = sender("link", text=army("mine"), drafts={"mine.orbat": LENIENT + "ban Nobody\n"})
    opened = receiver("link_open", link=made["fragment"])
    assert summary(opened["other"]) == ("undecided", None, None)
    assert summary(opened["club"]) == UNDER_LEAGUE


def test_a_game_that_the_sender_imported_stays_behind(sender, receiver):
    saved_roster(sender.folder)
    made = sender("link", text="Rulebook: skirmish/rangers\n\nPatrol\n  Scout\n")
    assert (made["files"], made["games"]) == ([], ["skirmish"])
    assert receiver("link_open", link=made["fragment"])["club"]["report"]["verdict"] == "undecided"
    shutil.copytree(sender.folder / "skirmish", receiver.folder / "skirmish")
    opened = receiver("link_open", link=made["fragment"])
    assert opened["other"]["is_as_sent"] is True
    assert opened["other"]["rules"]["label"] == "Not the club's rules: your own game skirmish"
    assert opened["club"]["rules"] is None
