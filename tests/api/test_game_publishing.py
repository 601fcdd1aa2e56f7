"""Publishing a version from a zip, with no shell on the server."""
import json
import random
import shutil
import struct
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Server, runjudge, wait_until
from harness.games import PYTHON, install, install_command, replay
from harness.zips import Link, files_of, publish, state_of, zip_of

PAGE = {"index.html": "<title>Tiny</title><canvas width=900 height=50></canvas>", "a.js": "1"}


@pytest.fixture(scope="module")
def shared(start_module_server):
    return start_module_server()


@pytest.fixture
def game(tmp_path):
    """The files of a game with this id."""
    return lambda id, **fields: files_of(install(tmp_path / "source", id, **fields))


def unpacked(server):
    return sorted(path.name for path in (server.data / ".published").glob("*"))


def command(server, *words, status=0):
    return runjudge(*words, "--url", server.url, status=status,
                    env={"RUNJUDGE_ADMIN_TOKEN": server.admin_token})


def test_a_version_is_published_once_and_frozen(shared, game):
    first = publish(shared, game("once", timout=1)).expect(201).json
    assert (first["id"], first["version"], first["boards"]) == ("once", "1", ["once"])
    assert first["warnings"][0].startswith("game.json: `timout`")
    shared.upload(replay(5), "once").expect(201)
    assert publish(shared, game("once", timout=1)).expect(200).json["digest"] == first["digest"]
    publish(shared, game("once", timout=1, bonus=1)).expect(409, "version_exists")
    publish(shared, game("once", title="Other")).expect(409, "version_exists")
    publish(shared, game("shmup")).expect(409, "version_exists")
    second = publish(shared, game("once", version="2", bonus=1)).expect(201).json
    assert second["boards_behind"] == [{"board": "once", "game": "once", "version": "2"}]
    shared.admin("POST", "/games/reload", {}).expect(200)
    shared.upload(replay(6), "once").expect(201)
    assert "game_published" in [e["action"] for e in shared.admin("GET", "/audit").json["events"]]


@pytest.mark.sqlite_only
def test_zips_of_every_maker_give_the_same_version(shared, game):
    files = {**game("makers"), "art/café.txt": "x"}
    digest = publish(shared, files).expect(201).json["digest"]
    windows = {"My Game\\": "", "My Game\\Thumbs.db": "x",
               **{"My Game\\" + name.replace("/", "\\"): data for name, data in files.items()}}
    macos = {"game/": "", "game/.DS_Store": "x", "__MACOSX/game/._game.json": "x",
             **{"game/" + unicodedata.normalize("NFD", name): data for name, data in files.items()}}
    itch = {".itch.toml": "", **{f"./build/{name}": data for name, data in files.items()}}
    for other in (windows, macos, itch, zip_of(files, zipfile.ZIP_STORED)):
        assert publish(shared, other).expect(200).json["digest"] == digest


@pytest.mark.sqlite_only
def test_a_name_in_a_code_page_is_read_and_shown(shared, game):
    files = game("paged")
    in_code_page = zip_of({**files, "caf?.txt": "x"}).replace(b"caf?.txt", b"caf\x82.txt")
    reply = publish(shared, in_code_page).expect(201).json
    assert 'one was read as "café.txt"' in reply["warnings"][0]
    assert publish(shared, {**files, "café.txt": "x"}).expect(200).json["warnings"] == []


@pytest.mark.sqlite_only
def test_the_sample_of_a_game_with_replay_files_is_played(shared):
    script = """grep -q crash "$0" && exit 3; grep -q good "$0" && echo 'RESULT {"score": 1}' ||
                echo 'RESULT {"illegal": "not good"}'"""
    manifest = json.dumps({"id": "sampled", "version": "1", "replay_file": {"extension": "rec"},
                           "command": ["sh", "-c", script, "{file}"]})
    for sample, cause in ("crash", "status 3"), ("bad", "refused: not good"), ("", "is empty"):
        refusal = publish(shared, {"game.json": manifest, "sample.rec": sample}).expect(400).json
        assert "sample.rec" in refusal["detail"] and cause in refusal["detail"]
    reply = publish(shared, {"game.json": manifest, "sample.rec": "good"}).expect(201)
    assert "no replay was played" not in reply.text


def claiming_size(files, size):
    """A zip whose directory gives its last file this size."""
    data = bytearray(zip_of(files))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


def with_manifest(files, **fields):
    return {**files, "game.json": json.dumps({**json.loads(files["game.json"]), **fields})}


BAD = {
    "up": (lambda f: {**f, "a/../../x": "x"}, "a/../../x: the path leads outside"),
    "up on Windows": (lambda f: {**f, "..\\x": "x"}, "the path leads outside"),
    "absolute": (lambda f: {**f, "/no-such-folder/x": "x"}, "the path leads outside"),
    "drive": (lambda f: {**f, "C:\\x": "x"}, "the path leads outside"),
    "link up": (lambda f: {**f, "l": Link("../../admin-token")}, "l: the link leads outside"),
    "absolute link": (lambda f: {**f, "l": Link("/no-such-folder")}, "l: the link leads outside"),
    "two links": (lambda f: {**f, "a/b": Link(".."), "c": Link("a/b/..")}, "c: the link leads"),
    "through a link": (lambda f: {**f, "l": Link("."), "l/x": "x"}, "two things under that name"),
    "deep": (lambda f: {**f, "a/" * 40 + "x": "x"}, "folders deep"),
    "huge": (lambda f: claiming_size({**f, "big": "x"}, 2**31 + 1), "big: with it the game"),
    "bomb": (lambda f: claiming_size({**f, "big": "x" * 10**6}, 10), "big: it is"),
    "cut short": (lambda f: zip_of(f)[:-30], "not a whole zip"),
    "empty body": (lambda f: b"", "not a whole zip"),
    "no manifest": (lambda f: PAGE, "runjudge game init"),
    "bad field": (lambda f: with_manifest(f, fps=-1), "game.json: `fps`"),
    "bad board": (lambda f: with_manifest(f, boards={"b": {"ordr": 1}}), "game.json: boards.b"),
    "taken board": (lambda f: with_manifest(f, boards={"shmup": {}}), "game.json: boards.shmup"),
    "host's files": (lambda f: with_manifest(f, read=["/no-such-folder"]), "`read[0]`"),
    "no core": (lambda f: {"game.json": f["game.json"]}, "game.json: `library`"),
    "no engine": (lambda f: with_manifest(f, library=None, command=["no-such-engine"]),
                  "no-such-engine"),
    "crash": (lambda f: with_manifest(f, library=None, command=[PYTHON, "-IS", "-c", "1/0"]),
              "ZeroDivisionError"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_zip_is_refused_and_leaves_nothing(shared, game, case):
    change, cause = BAD[case]
    before = unpacked(shared)
    detail = publish(shared, change(game("bad"))).expect(400, "invalid_game").json["detail"]
    assert cause in detail and ".published" not in detail
    assert unpacked(shared) == before and not state_of(shared, "bad")
    shared.get("/v1/boards/bad").expect(404)


@pytest.mark.sqlite_only
def test_a_link_inside_works(shared, game):
    files = game("linked")
    files["lib/core.so.1"], files["core.so"] = files["core.so"], Link("lib/core.so.1")
    publish(shared, files).expect(201)
    shared.upload(replay(5), "linked").expect(201)


def test_the_same_zip_from_two_at_once_makes_one_version(shared, game):
    files, before = game("raced"), unpacked(shared)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: publish(shared, files), range(2)))
    assert sorted(reply.status for reply in replies) == [200, 201]
    assert len(unpacked(shared)) == len(before) + 1


def test_a_version_with_runs_is_deleted_only_by_force_and_stays_frozen(shared, game):
    publish(shared, game("gone")).expect(201)
    command(shared, "admin", "delete-game", "gone", "1")
    publish(shared, game("gone", bonus=1)).expect(201)
    shared.upload(replay(5, bonus=1), "gone").expect(201)
    assert "has runs" in command(shared, "admin", "delete-game", "gone", "1", status=1).stderr
    command(shared, "admin", "delete-game", "gone", "1", "--force")
    assert not state_of(shared, "gone")
    publish(shared, game("gone", bonus=2)).expect(409, "version_exists")
    publish(shared, game("gone", bonus=1)).expect(201)
    shared.admin("DELETE", f"/games/shmup/{shared.get('/v1/boards/shmup').json['versions'][0]}"
                 ).expect(409, "conflict")


@pytest.mark.sqlite_only
def test_the_command_sends_a_folder_or_a_zip(shared, tmp_path):
    folder = install(tmp_path, "sent")
    (folder / ".env").write_text("SECRET=1")
    (folder / "naïve name.txt").write_text("x")
    assert "sent 1 is published\n" in command(shared, "game", "publish", folder).stdout
    assert not list((shared.data / ".published").rglob(".env"))
    (folder / ".env").unlink()
    (tmp_path / "sent.zip").write_bytes(zip_of(files_of(folder)))
    assert "already" in command(shared, "game", "publish", tmp_path / "sent.zip").stdout
    install(tmp_path, "sent", bonus=1)
    assert "version_exists" in command(shared, "game", "publish", folder, status=1).stderr
    assert "game init" in command(shared, "game", "publish", tmp_path, status=1).stderr
    runjudge("game", "publish", folder, "--url", shared.url, "--admin-token", "x" * 40, status=1)

    said = command(shared, "game", "publish", install(tmp_path, "sent", "2", bonus=1)).stdout
    for _ in "the preview", "the last choice that it offers":
        said = command(shared, *said.splitlines()[-1].split()[1:]).stdout
    shared.upload(replay(5, bonus=1), "sent").expect(201)


def test_a_draft_is_served_under_its_secret_and_checks_manifests(shared):
    draft = publish(shared, PAGE, draft="true").expect(202).json
    guessed, route = draft["game"], f"/drafts/{draft['draft']}"
    assert (guessed["title"], guessed["web"]["size"]) == ("Tiny", [900, 600])
    assert shared.get(guessed["files"] + "a.js").expect(200).text == "1"
    assert shared.admin("GET", route).json == draft and not state_of(shared, "draft")

    manifest = {"id": "tiny", "version": "1", "web": {"size": [10, 20]}}
    tried = shared.admin("POST", route + "/preview", manifest).expect(200).json
    assert (tried["web"]["size"], tried["files"]) == ([10, 20], guessed["files"])
    for step in ("/preview", "/publish"):
        refused = shared.admin("POST", route + step, {**manifest, "web": {"page": "b.html"}})
        assert "game.json: `web.page`" in refused.expect(400, "invalid_game").json["detail"]
    shared.get(guessed["files"] + "a.js").expect(200)

    shared.admin("DELETE", route).expect(204)
    shared.get(guessed["files"] + "a.js").expect(404)
    assert not any(draft["draft"] in name for name in unpacked(shared))
    pageless = publish(shared, {"a.txt": ""}, draft="true").expect(400)
    assert "no index.html" in pageless.json["detail"]


def test_the_files_come_back_from_the_database_and_from_its_copies(start_server, tmp_path):
    server = start_server()
    files = files_of(install_command(tmp_path))
    publish(server, {**files, "large": random.Random(1).randbytes(2_500_000)}).expect(201)
    server.upload(replay(5), "tally").expect(201)

    [script] = (server.data / ".published").rglob("tally.py")
    script.write_text("print('RESULT {\"score\": 0}')")
    server.upload(replay(6), "tally").expect(201)
    server.stop()
    shutil.rmtree(server.data / ".published")
    server.start().upload(replay(7), "tally").expect(201)
    assert "3 played again" in runjudge("check", "--replays", *server.storage_flags).stdout

    export = runjudge("export", *server.storage_flags).stdout
    runjudge("import", "-", "--data", tmp_path / "imported" / "data", input=export)
    runjudge("backup", tmp_path / "backup", "--data", tmp_path / "imported" / "data")
    runjudge("restore", tmp_path / "backup", "--data", tmp_path / "restored" / "data")
    restored = Server(tmp_path / "restored").start()
    try:
        restored.upload(replay(8), "tally").expect(201)
    finally:
        restored.stop()

    lines = export.splitlines(keepends=True)
    at = next(i for i, line in enumerate(lines) if '"table":"game_chunks"' in line)
    lines[at] = lines[at].replace("A", "B", 1)
    runjudge("import", "-", "--data", tmp_path / "damaged", input="".join(lines))
    assert "the published game tally/1" in runjudge("check", "--data", tmp_path / "damaged",
                                                    status=1).stdout


def test_a_crash_while_publishing_leaves_nothing(start_server, tmp_path):
    server = start_server()
    files = {**files_of(install_command(tmp_path)), ".hold": ""}
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(publish, server, files)
        wait_until(lambda: [(item["id"], item["stage"]) for item in server.admin(
            "GET", "/games").json["publishing"]] == [("tally", "checking")])
        server.get("/v1/boards/tally").expect(404)
        server.kill()
        assert sending.exception()
    server.advance(180)  # where nodes share a database, another might still be at work on it
    assert not state_of(server.start(), "tally") and unpacked(server) == []


def test_the_short_check_does_not_warn_that_it_reached_little(shared):
    manifest = {"id": "slow-start", "version": "1", "buttons": ["go"],
                "command": ["sh", "-c", """echo 'RESULT {"score": 0}'"""]}
    reply = publish(shared, {"game.json": json.dumps(manifest)}).expect(201).json
    assert not [warning for warning in reply["warnings"] if "prove little" in warning]
