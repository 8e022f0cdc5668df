"""New Recruit's JSON roster gets the answer that the same tree gets as XML."""

import base64
import json

import pytest

from orbat.apps.workbench.routes import Workbench
from support.battlescribe_xml import Imported, catalogue, cost, entry, pick, unit

NEW_RECRUIT = "https://newrecruit.eu"


@pytest.fixture
def done(tmp_path):
    return Imported(tmp_path, catalogue(unit("Horse", entry("Rider", type="model", points=10), points=5)))


def saved(limit=100, riders=3, **more):
    rider = {"entryId": "Rider", "name": "Rider", "number": riders, "profiles": [{"$text": "4"}]}
    horse = {"entryId": "Horse", "name": "Horse", "number": 1, "selections": [rider]}
    fields = {
        "name": "Test",
        "gameSystemId": "game",
        "generatedBy": NEW_RECRUIT,
        "costs": [{"name": "pts", "typeId": "pts", "value": 30.5}],
        "costLimits": [{"name": "pts", "typeId": "pts", "value": limit}],
        "forces": [{"entryId": "Patrol", "name": "Patrol", "catalogueId": "north", "selections": [horse]}],
    }
    return json.dumps({"roster": fields | more}, indent=1)


def test_json_and_xml_get_the_same_report(done):
    report = done.book.check(saved()).to_dict()
    assert (report["verdict"], report["costs"]["points"], report["limit"]) == ("legal", 35, 100)
    assert report == done.report(pick("Horse", pick("Rider", number=3)), cost(30.5), limit=100)


@pytest.mark.parametrize(("app", "verdict"), [(NEW_RECRUIT, "legal"), ("", "illegal")])
def test_a_limit_of_zero_is_no_limit_only_in_new_recruit(done, app, verdict):
    assert done.book.check(saved(limit=0, generatedBy=app)).verdict == verdict
    assert done.verdict(pick("Horse", pick("Rider")), limit=0, generatedBy=app) == verdict


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (saved()[:-20], "cut short or damaged"),
        (saved(forces={}), "not a JSON array"),
        (saved(forces=[3]), "not a JSON object"),
        (saved(riders=None), "no count"),
        (saved(riders=1.5), "no count"),
        ('{"roster": ' + '{"forces": [' * 100_000, "nested at most"),
    ],
    ids=range(6),
)
def test_bad_json_is_undecided_and_says_why(done, text, words):
    report = done.book.check(text).to_dict()
    assert report["verdict"] == "undecided"
    assert words in " ".join(each["message"] for each in report["findings"])


def test_the_command_and_the_workbench_take_it(done, orbat_command, tmp_path):
    text = saved(notes="x" * 2_000_000)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ann.json").write_text(text)
    assert json.loads(orbat_command("check", "in", "-r", "out", "--json").stdout)["costs"]["points"] == 35
    assert "orbat import" in orbat_command("check", "in/ann.json", "-r", "nippon").stdout
    request = {"name": "ann.json", "data": base64.b64encode(text.encode()).decode()}
    status, reply = Workbench(tmp_path).answer("read", json.dumps(request).encode())
    assert status == 200
    assert "Horse" in reply["text"]
    assert "{" not in reply["text"]
