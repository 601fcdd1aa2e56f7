"""`game init` writes a manifest for a game that exists."""
import json
import shlex

import jsonschema

from harness import PROGRAM, ROOT, runjudge

SCHEMA = json.loads((ROOT / "schema" / "manifest.schema.json").read_text())


def init(folder, files, *flags, status=0):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return runjudge("game", "init", folder, *flags, status=status)


def manifest_in(folder):
    manifest = json.loads((folder / "game.json").read_text())
    jsonschema.validate(manifest, SCHEMA)
    return manifest


def test_a_browser_game_gets_a_manifest(tmp_path):
    folder = tmp_path / "Ada's Game"
    said = init(folder, {"index.html": '<TITLE> Hop </TITLE><canvas width="1280" height="720">',
                         "help.html": "", "docs/index.html": ""}).stdout
    assert manifest_in(folder) == {
        "id": "ada-s-game", "version": "1", "title": "Hop",
        "web": {"page": "index.html", "size": [1280, 720], "harness": 1, "score": "", "over": ""}}
    assert "Ada'\\''s Game'" in said


def test_nothing_is_overwritten_unasked(tmp_path):
    assert "--force" in init(tmp_path, {"index.html": "", "game.json": "mine"}, status=2).stderr
    assert (tmp_path / "game.json").read_text() == "mine"
    init(tmp_path, {}, "--force", "--id", "hop", "--score", 'get("n")', "--over", "done")
    manifest = manifest_in(tmp_path)
    assert (manifest["id"], manifest["web"]["score"], manifest["web"]["over"]) == (
        "hop", 'get("n")', "done")


def test_it_does_not_guess_where_it_cannot_tell(tmp_path):
    assert "no browser game" in init(tmp_path, {"main.lua": ""}, status=2).stderr
    assert "--page" in init(tmp_path, {"a.html": "", "b.html": ""}, status=2).stderr
    assert "c.html" in init(tmp_path, {}, "--page", "c.html", status=2).stderr
    assert "`id`" in init(tmp_path, {}, "--page", "b.html", "--id", "a/b", status=2).stderr
    assert not (tmp_path / "game.json").exists()
    init(tmp_path, {}, "--page", "b.html")
    assert manifest_in(tmp_path)["web"]["page"] == "b.html"


def test_the_next_steps_name_the_program_as_it_was_run(tmp_path):
    said = init(tmp_path, {"index.html": ""}).stdout
    assert [shlex.split(step) for step in said.split("Next:\n")[1].splitlines()] == [
        [str(PROGRAM), "game", verb, str(tmp_path)] for verb in ("check", "publish")]
