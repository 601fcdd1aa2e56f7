"""`game init` and `game check` on Godot 4 projects, and what the server says of a wrong one."""

import http.server
import io
import json
import re
import threading
import zipfile

import pytest

from engines import home_in
from harness.godot import ADD_ON, GODOT, job_of, play_job, result_in
from harness.host import lacking

PROJECT = '''; A comment=with an equals sign
config_version=5

[application]

config/name="Zoë's \\"Game\\""
config/description="Two lines,
[input]
fake={ and the second looks like a section"
run/main_scene="res://main.tscn"

[autoload]

Global="*res://global.gd"

[editor_plugins]

enabled=PackedStringArray("res://addons/other/plugin.cfg")

[input]

"go left"={
"events": [Object(InputEventJoypadMotion,"device":0,"axis":0,"axis_value":-1.0,"script":null)
]
}
right={
"events": [Object(InputEventKey,"device":3,"keycode":68)
, Object(InputEventJoypadMotion,"device":0,"axis":0,"axis_value":1.0,"script":null)
]
}
gas={
"events": [Object(InputEventJoypadMotion,"device":0,"axis":5,"axis_value":1.0,"script":null)]
}

[physics]

common/physics_ticks_per_second=30
'''
SCENE = '''[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
[node name="Ship" type="Node2D" parent="."]
'''
SCRIPT = '''extends Node
var ticks := 0
# randomize() and KEY_X, in a comment
func _physics_process(_delta):
    ticks += 1
    Global.points += 2
    if Input.is_key_pressed(KEY_F) or Input.is_action_pressed("ui_select"):
        print("Time.get_ticks_msec()")
'''
AUTOLOAD = '''extends Node
var points := 0
var helper := Node.new()
@onready var scene := get_tree().current_scene
func _ready():
    get_tree().root.add_child.call_deferred(helper)
'''
BUILT_IN_SCRIPT = '''[gd_scene format=3]
[sub_resource type="GDScript" id="1"]
script/source = "extends Node2D
func aim():
    look_at(get_global_mouse_position())
"
[node name="Gun" type="Node2D"]
script = SubResource("1")
'''
MENUS = ["ui_accept", "MOUSE_BUTTON_LEFT", "ui_cancel", "ui_up", "ui_down", "ui_left", "ui_right"]


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    for name, text in {"project.godot": PROJECT, "main.tscn": SCENE, "main.gd": SCRIPT,
                       "global.gd": AUTOLOAD}.items():
        (folder / name).write_text(text)
    return folder


def change_manifest(project, **fields):
    path = project / "game.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_init_reads_the_project_and_adds_only_its_own_lines(project, runjudge, start, line_end):
    settings = project / "project.godot"
    settings.write_bytes((start + PROJECT.replace("\n", line_end)).encode())
    assert "runjudge/url" in runjudge("game", "init", project, "--score", "ticks").stdout
    assert json.loads((project / "game.json").read_text()) == {
        "id": "project", "version": "1", "title": 'Zoë\'s "Game"', "fps": 30,
        "buttons": ["go left", "right", "gas", "KEY_F", "ui_select", *MENUS],
        "godot": {"score": "ticks", "over": "", "analog": [["go left", "right"], ["gas"]]}}
    wanted = (PROJECT + '\n[runjudge]\n\nurl="http://127.0.0.1:8080"\n').replace(
        'global.gd"\n', 'global.gd"\nRunjudge="*res://addons/runjudge/runjudge.gd"\n').replace(
        'Array(', 'Array("res://addons/runjudge/plugin.cfg", ').replace("\n", line_end).encode()
    assert settings.read_bytes() == wanted

    (project / "addons/runjudge/runjudge.gd").write_text("an older one")
    runjudge("game", "init", project, "--add-on")
    assert settings.read_bytes() == wanted
    for path in ADD_ON.rglob("*.gd"):
        installed = project / "addons/runjudge" / path.relative_to(ADD_ON)
        assert installed.read_bytes() == path.read_bytes()


def test_init_names_the_inputs_that_do_not_fit(project, runjudge):
    actions = "".join(f"action_{number}={{}}\n" for number in range(30))
    (project / "project.godot").write_text(PROJECT.replace("gas={", actions + "gas={"))
    assert "action_29, gas, KEY_F" in runjudge("game", "init", project).stdout


def test_init_leaves_a_godot_3_project_alone(project, runjudge):
    (project / "project.godot").write_text("config_version=4\n")
    assert "godot3" in runjudge("game", "init", project, status=2).stderr
    assert not (project / "addons").exists() and not (project / "game.json").exists()


def test_the_editors_folder_is_not_published(project, runjudge):
    runjudge("game", "init", project)
    (project / ".godot").mkdir()
    for name in (".godot/export_credentials.cfg", "icon.png.import"):
        (project / name).write_text("text")
    sent = []

    class Recipient(http.server.BaseHTTPRequestHandler):
        def answer(self):
            sent.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        do_GET = do_POST = answer

    with http.server.HTTPServer(("127.0.0.1", 0), Recipient) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        runjudge("game", "publish", project, "--url", f"http://127.0.0.1:{site.server_port}",
                 "--admin-token", "any-token-that-is-long-enough", status=None)
        site.shutdown()
    names = zipfile.ZipFile(io.BytesIO(sent[-1])).namelist()
    assert "icon.png.import" in names and not [name for name in names if ".godot/" in name]


@pytest.mark.parametrize("fields, words", [
    ({"fps": 60}, "`fps` must be 30"),
    ({"godot": {"socre": "ticks"}}, "`godot.socre` is not one of its fields"),
    ({"godot": {"score": 1}}, "`godot.score` must be text"),
    ({"godot": {"analog": ["left", "right"]}}, "`godot.analog` must list"),
    ({"godot": {"analog": [[name] for name in "abcdefg"]}}, "6 with the mouse"),
    ({"godot": {"scene": "res://absent.tscn"}}, "has no \"res://absent.tscn\""),
    ({"axes": []}, "no `axes` of its own")])
def test_a_wrong_manifest_is_explained(project, runjudge, fields, words):
    runjudge("game", "init", project)
    change_manifest(project, **fields)
    assert words in runjudge("game", "check", project, "--godot", GODOT, status=1).stderr


def test_the_check_names_a_misspelt_score(project, runjudge, tmp_path):
    runjudge("game", "init", project, "--score", "pionts")
    (project / "main.gd").write_text("extends Node\nvar points := 1\n")
    done = runjudge("game", "check", project, "--godot", GODOT, "--runs", 1, "--frames", 6,
                    "--search", 0, env=home_in(tmp_path))
    assert "warning: game.json: `godot.score` could never be read" in done.stdout


def test_a_missing_add_on_or_engine_is_explained(project, runjudge, tmp_path):
    runjudge("game", "init", project)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/godot").write_text("#!/bin/sh\necho 3.6.stable\n")
    (tmp_path / "bin/godot").chmod(0o755)
    for path, words in [(project, "no `godot` on the PATH"), (tmp_path / "bin", "is not Godot 4")]:
        done = runjudge("game", "check", project, env={**home_in(tmp_path), "PATH": path},
                        status=None)
        assert done.returncode != 0 and words in done.stdout + done.stderr
    (project / "project.godot").write_text(PROJECT)
    assert "game init --add-on" in runjudge("game", "check", project, status=1).stderr


def test_a_home_that_cannot_hold_the_import_is_explained(project, runjudge):
    runjudge("game", "init", project)
    done = runjudge("game", "check", project, "--godot", GODOT, status=1,
                    env={"HOME": "/sys", "XDG_CACHE_HOME": ""})
    assert re.search(r"cannot make the folder /sys/\.cache: .* Set XDG_CACHE_HOME", done.stdout)


@pytest.mark.parametrize("deed, words", [
    (": >room; fallocate --keep-size --length 1M room || echo no room kept", "no room kept"),
    ("mkdir -p " + "deep/" * 40, "too deep to measure"),
    ("ln -s /etc/passwd game.pck", "made no pack"),
], ids=["reserved", "deep", "link"])
def test_an_import_hides_nothing_on_the_disk_and_leaves_nothing(project, runjudge, tmp_path, deed,
                                                                words):
    runjudge("game", "init", project)
    engine = tmp_path / "engine"
    engine.write_text(f'#!/bin/sh\n[ "$2" = --version ] && echo 4.0 && exit\n{deed}\n')
    engine.chmod(0o755)
    done = runjudge("game", "check", project, "--godot", engine, env=home_in(tmp_path), status=1)
    assert words in done.stdout + done.stderr
    assert not list(tmp_path.glob("**/godot-*/*"))


def test_a_project_may_be_larger_than_the_scratch_folder(project, runjudge, tmp_path):
    runjudge("game", "init", project, "--score", "ticks")
    with open(project / "world.bin", "wb") as world:
        world.seek(260 << 20)
        world.write(bytes([77]))
    (project / "rooms").mkdir()
    for number in range(8200):
        (project / f"rooms/{number}.bin").touch()
    (project / "main.gd").write_text("""extends Node
var ticks := 0
func _ready():
    var world := FileAccess.open("res://world.bin", FileAccess.READ)
    world.seek_end(-1)
    ticks = world.get_8() + DirAccess.get_files_at("res://rooms").size()
""")
    played = runjudge("simulate", "--games", project, "--godot", GODOT, "-", env=home_in(tmp_path),
                      input={"seed": 1, "encoding": "rle", "inputs": "2:0,0,0,0,0"})
    assert played.json["score"] == 77 + 8200
    (pack,) = tmp_path.glob("**/godot-*/*")
    assert pack.name == "game.pck"
    pack.unlink()


@pytest.mark.parametrize("section, result", [
    # It is true on the title screen too, and an autoload starts as it was before the first tick.
    ({"score": "Global.points", "over": "ticks < 3 or ticks > 6"}, ("lost", 14, 7)),
    ({"score": "ticks / 2.0", "won": "ticks == 5"}, ("won", 2, 5)),
    ({"score": "Global.scene.ticks", "won": "Global.helper.is_inside_tree()"}, ("won", 1, 1)),
    ({"score": "get_node('Absent').points", "over": "absent"}, ("playing", 0, 20))])
def test_expressions_are_read_after_each_tick(project, runjudge, tmp_path, section, result):
    runjudge("game", "init", project)
    change_manifest(project, godot={**section, "mouse": False})
    printed = play_job(project, job_of({"seed": 1, "inputs": "20:0"}), tmp_path)
    got = result_in(printed)
    unread = ["score", "over"] if "Absent" in section["score"] else []
    assert re.findall(r"`godot\.(\w+)` could never be read", printed) == unread
    assert (got["outcome"], got["score"], got["frames"]) == result


ASKS_FOR_THE_MOUSE = '''extends "base.gd"
class Own:
    func get_mouse_position():
        return Vector3.ONE
@onready var lens := SubViewport.new()
func _ready():
    $Ship.position = Vector2(1, 2)
    $Ship.add_child(SubViewportContainer.new())
    $Ship.get_child(0).stretch = true
    $Ship.get_child(0).stretch_shrink = 2
    $Ship.get_child(0).add_child(lens)
    lens.add_child(Node2D.new())
func _physics_process(_delta):
    var ships := {"(": $Ship}  # it's get_local_mouse_position(
    var x = 2*$"Ship".get_local_mouse_position().x
    var y = $Ship \\
        .get_local_mouse_position().y
    print("ASKED ", [x + y, inherited(), ships["("]  # a comment.
            .get_global_mouse_position(
        ),
        ($Ship as Node2D).get_local_mouse_position(),
        lens.get_child(0).get_local_mouse_position(),
        Own.new().get_mouse_position(), "get_mouse_position()", Input.
            get_mouse_mode()])
    Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
func _input(event):
    print("MOVED ", event.position, " by ", event.relative, " on line ", get_stack()[0].line)
'''


def test_scripts_get_the_recorded_mouse_however_they_ask(project, runjudge, tmp_path):
    (project / "main.gd").write_text(ASKS_FOR_THE_MOUSE)
    (project / "base.gd").write_text(
        "extends Node\nfunc inherited():\n    var place := get_viewport().get_mouse_position()\n"
        "    return place\n")
    runjudge("game", "init", project)
    change_manifest(project, godot={})
    printed = play_job(project, job_of({"seed": 1, "inputs": "1:0,11,22 1:0,14,20"}), tmp_path)
    free, captured = re.findall("ASKED.*", printed.split("RESULT")[0])[-2:]
    assert free == ('ASKED [40.0, (11.0, 22.0), (11.0, 22.0), (10.0, 20.0), (5.0, 10.0), '
                    '(1.0, 1.0, 1.0), "get_mouse_position()", 0]')
    assert captured.startswith("ASKED [1472.0, (576.0, 324.0),") and captured.endswith(" 2]")
    last_line = ASKS_FOR_THE_MOUSE.count("\n")
    assert re.findall("MOVED (.*)", printed) == [
        f"(11.0, 22.0) by (0.0, 0.0) on line {last_line}",
        f"(576.0, 324.0) by (3.0, -2.0) on line {last_line}"]
    assert (project / "main.gd").read_text() == ASKS_FOR_THE_MOUSE


def test_check_names_the_line_and_the_property(project, runjudge, tmp_path):
    (project / "main.gd").write_text(SCRIPT + (
        "    if ticks == 5:\n        randomize()\n        $Ship.position.x = randf()\n"
        "func unused():\n    return Time.get_ticks_usec()\n"
        "var crate: RigidBody2D\n"
        "func aim():\n    return [$Ship.get_global_mouse_position(), OS.is_debug_build()]\n"
        "func excused():\n    return Time.get_ticks_usec()  # runjudge: ignore\n"
        "@onready var ask: Callable = $Ship.get_local_mouse_position\n"
        "var finger: InputEventScreenTouch\n"
        "var place := DisplayServer.mouse_get_position()\n"))
    (project / "gun.tscn").write_text(BUILT_IN_SCRIPT)
    runjudge("game", "init", project)
    change_manifest(project, buttons=["right", "gas"])
    # As in a container, where the host has Landlock for that.
    without = {} if "landlock" in lacking() else {"RUNJUDGE_SANDBOX_WITHOUT": "namespaces"}
    done = runjudge("game", "check", project, "--godot", GODOT, "--runs", 1, "--frames", 6,
                    "--search", 0, "--json", env={**home_in(tmp_path), **without}, status=1).json
    *lines, no_score, dead = done["warnings"]
    assert no_score.endswith("every run scores 0")
    assert dead.endswith("during a run: go left")
    assert [warning.split("` ")[0] for warning in lines] == [
        "gun.tscn:5: `get_global_mouse_position", "main.gd:10: `randomize",
        "main.gd:13: `Time.get_ticks_usec", "main.gd:14: `RigidBody2D",
        "main.gd:16: `OS.is_debug_build", "main.gd:19: `get_local_mouse_position",
        "main.gd:20: `InputEventScreenTouch", "main.gd:21: `mouse_get_position"]
    assert "web export" in lines[3]
    (fault,) = done["faults"]
    assert "first differs after frame 4: `Main/Ship.position` is" in fault
    assert not (project / ".godot").exists()
