"""`runjudge admin` against a running server."""

import csv
import io
import socket

import pytest

from harness import runjudge

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def admin(server):
    def run(*args, **options):
        return runjudge("admin", *args, "--url", server.url, "--data", server.data, **options)
    return run


def test_boards(admin):
    made = admin("put-board", "cup", "game=shmup", "title=Cup [1]", "seed=7", "guests=false",
                 'start={"lives": 1}', "--file", "-", "--json", input={"keep": 3, "seed": 1}).json
    assert made.items() >= {"title": "Cup [1]", "seed": 7, "guests": False, "keep": 3,
                            "start": {"lives": 1}}.items()
    assert admin("edit-board", "cup", "closed=true", "--json").json == {**made, "closed": True}
    assert admin("edit-board", "cup", "keep=", "--json").json["keep"] == "all"
    assert "Cup [1]" in admin("boards").stdout and "Cup [1]" in admin("board", "cup").stdout
    assert "order" in admin("edit-board", "cup", "order=sideways", status=1).stderr
    assert "NAME=VALUE" in admin("edit-board", "cup", "closed", status=2).stderr
    admin("put-gamejolt", "32", "private_key=key", 'tables={"101": "cup"}', "primary=101")
    admin("delete-gamejolt", "32")
    assert "shmup" in admin("reload", "--accept-changes").stdout
    assert admin("delete-board", "cup").stdout == ""
    assert "not_found" in admin("board", "cup", status=1).stderr


def test_runs_and_decisions(server, admin, bot):
    assert admin("runs").stdout == "no runs\n"
    server.put_board("cup", review_top=10)
    ids = [server.upload(bot(seed), "cup", guest=name).expect(202).json["id"]
           for seed, name in enumerate(["ada", "山田", "bob"], 1)]
    heading, bob, yamada, _ = admin("runs", "--status", "held").stdout.splitlines()
    assert heading.index("STATUS") == bob.index("held") == yamada.index("held") + len("山田")
    assert "--cursor" in admin("runs", "--limit", 2).stderr
    everything = admin("runs", "--limit", 2, "--all", "--json").json["runs"]
    assert [run["id"] for run in everything] == ids[::-1]
    sheet = admin("queue", "--limit", 1, "--all", "--csv").stdout
    rows = csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff")))
    assert sorted(row["id"] for row in rows) == sorted(ids)

    for action, status in ("approve", "accepted"), ("hold", "held"), ("remove", "removed"):
        assert admin(action, ids[0], "--json").json["status"] == status
    admin("retry", ids[0], status=1)
    shown = admin("restore", ids[0], "--reason", "red \x1b[31m\u202e\nline").stdout
    for output in shown, admin("run", ids[0]).stdout, admin("audit", "--run", ids[0]).stdout:
        assert r"red \x1b[31m\u202e\nline" in output
    runjudge("verify", "-", input=admin("replay", ids[0], "--encoding", "packed").stdout)

    server.upload(bot(), score=-1).expect(422)
    server.upload(bot(), version="0").expect(422)
    report = admin("rejections", "--board", "shmup").stdout
    assert "score_mismatch" in report and "unknown_version" in report
    assert "ada" in admin("audit", "--actor", "admin", "--action", "hold", "--board", "cup").stdout


def test_players(admin):
    player = admin("vouch", "steam:1&2", "--name", "ada", "--json").json
    assert player["token"]
    found = admin("players", "--external-id", "steam:1&2", "--json").json["players"]
    assert [each["id"] for each in found] == [player["id"]]
    assert player["id"] in admin("players", "--search", "DA").stdout
    admin("ban", player["id"], "--reason", "why")
    assert admin("player", player["id"], "--json").json["banned"]
    assert not admin("unban", player["id"], "--json").json["banned"]
    admin("erase", player["id"])
    admin("player", player["id"], status=1)


def test_accounts_and_keys(server, admin):
    ada, alias = server.register("ada")["id"], server.register("alias")["id"]
    assert "id:1" in admin("edit-player", ada, "--name", "Ada", "--external-id", "id:1").stdout
    assert admin("edit-player", ada, "--external-id", "", "--json").json["external_id"] is None
    admin("merge", ada, "--from", alias, "--reason", "the same person")
    assert admin("player", ada).stdout.count("registration") == 2
    admin("sign-out", ada)
    code = admin("link-code", ada, "--json").json["code"]
    assert server.post("/v1/sign-ins", {"code": code}).expect(201).json["name"] == "Ada"
    assert admin("player-data", ada).json["player"]["id"] == ada
    assert "no account" in admin("remove-identity", ada, "--provider", "steam", status=1).stderr
    admin("put-words", "--words", "one\ntwo", "--whole-words", "three")
    assert all(word in admin("words").stdout for word in ("one", "two", "three"))
    assert "/sign-in/itch" in admin("put-provider", "itch", "client_id=0123").stdout
    assert "itch.io" in admin("providers").stdout
    admin("delete-provider", "itch")

    key = admin("add-key", "Morgan", "--role", "moderator", "--json").json
    as_morgan = {"env": {"RUNJUDGE_ADMIN_TOKEN": key["token"]}}
    assert "Morgan" in admin("keys").stdout and "Morgan" in admin("whoami", **as_morgan).stdout
    assert "forbidden" in admin("delete-board", "shmup", **as_morgan, status=1).stderr
    admin("revoke-key", key["id"])
    admin("whoami", **as_morgan, status=1)


def test_reverify_is_followed_to_its_end(server, admin, bot):
    server.upload(bot()).expect(201)
    job = admin("reverify", "shmup", "--apply", "--json").json
    assert job.items() >= {"status": "done", "done": 1, "total": 1, "apply": True}.items()
    assert "done" in admin("job", job["id"]).stdout and job["id"] in admin("jobs").stdout


def test_trouble_names_its_cause(server, admin, tmp_path):
    assert "unauthorized" in admin("runs", env={"RUNJUDGE_ADMIN_TOKEN": "wrong"}, status=1).stderr
    assert "not an id" in admin("delete-board", "a/b", status=2).stderr
    assert "RUNJUDGE_ADMIN_TOKEN" in runjudge("admin", "runs", "--url", server.url, "--data",
                                              tmp_path / "absent", status=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = runjudge("admin", "runs", "--listen", place, "--data", server.data, status=2)
    assert f"no reply from http://{place}" in done.stderr
