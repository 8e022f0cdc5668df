"""`orbat new --club`, and the workflow that it writes."""

import pytest

from orbat.tools.scaffold.club_folder import WORKFLOW, workflow_text
from support.marches import REPOSITORY, release
from support.paths import CHECKOUT


def test_this_repository_has_the_clubs_workflow():
    expected = workflow_text(title="Orbat", folder="rulebooks", orbat=".[site]")
    assert (CHECKOUT / WORKFLOW).read_text("utf-8") == expected
    assert 'FOLDER: "rulebooks"' in expected


@pytest.mark.parametrize("more", [[], ["--of", "nippon"]])
def test_a_new_club_has_rules_that_pass_their_tests(orbat_command, tmp_path, more):
    assert orbat_command("new", "north-end", "--club", *more).returncode == 0
    assert orbat_command("test", "north-end").returncode == 0
    assert (tmp_path / "north-end" / WORKFLOW).read_text() == workflow_text(title="North end")


@pytest.mark.parametrize(
    ("flags", "games"), [([], REPOSITORY), (["--at", "v1"], f"github.com/{REPOSITORY}/tree/v1")]
)
def test_the_workflow_fetches_the_game_of_the_pack(orbat_command, github, tmp_path, flags, games):
    github.publish(REPOSITORY, release(), "v1")
    orbat_command("get", REPOSITORY, *flags)
    assert orbat_command("new", "club", "--club", "--of", "marches").returncode == 0
    assert f'GAMES: "{games}"' in (tmp_path / "club" / WORKFLOW).read_text()
    elsewhere = {"ORBAT_GAMES": str(tmp_path / "runner")}
    assert orbat_command("get", games, env=elsewhere).returncode == 0
    assert orbat_command("test", "club", env=elsewhere).returncode == 0


def test_the_workflows_token_goes_to_github(orbat_command, github, monkeypatch):
    github.publish(REPOSITORY, release(), "v1")
    reply, tokens = github.reply, []
    monkeypatch.setattr(
        github, "reply", lambda path, headers: tokens.append(headers["Authorization"]) or reply(path, headers)
    )
    assert orbat_command("get", REPOSITORY, env={"ORBAT_GITHUB_TOKEN": "made-up"}).returncode == 0
    assert tokens[0] == "Bearer made-up"


def test_a_folder_with_rules_gets_only_the_workflow_and_only_once(orbat_command, tmp_path):
    orbat_command("new", "border")
    assert orbat_command("new", ".", "--club").returncode == 0
    assert [path.name for path in tmp_path.glob("*.orbat")] == ["border.orbat"]
    (tmp_path / WORKFLOW).write_text("edited")
    assert "exists already" in orbat_command("new", ".", "--club").stderr
    assert (tmp_path / WORKFLOW).read_text() == "edited"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["club", "--of", "border"], "outside club"),
        (["club", "--of", "nowhere"], "no rulebook file called nowhere"),
        (["nippon"], "would hide"),
    ],
)
def test_a_club_that_could_not_be_published_is_not_started(orbat_command, tmp_path, arguments, said):
    orbat_command("new", "border")
    done = orbat_command("new", "--club", *arguments)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["border.orbat"]
