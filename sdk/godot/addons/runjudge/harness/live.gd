extends RefCounted
## A run that a person plays: its lanes come from the devices, and go into a recorder.

const Client := preload("../client/client.gd")
const Controls := preload("controls.gd")
const Gate := preload("gate.gd")
const Layout := preload("layout.gd")
const Recorder := preload("../replay/recorder.gd")
const Run := preload("run.gd")

const END_KEY := KEY_F10

var _run: Run
var _recorder: Recorder
var _client: Client
var _controls: Controls


func _init(run: Run, recorder: Recorder, client: Client, layout: Layout, gate: Gate) -> void:
	_run = run
	_recorder = recorder
	_client = client
	_controls = Controls.new(layout, gate.get_window())
	run.began.connect(_learn_bindings)
	run.ticked.connect(_record)
	gate.intercepted.connect(_hear)
	gate.interrupted.connect(_controls.release_all)
	gate.focus.lost.connect(_controls.release_all)
	gate.focus.engine_released.connect(_follow_release)


func next_lanes() -> Array:
	if _run.bindings.take():
		_learn_bindings()
	return _controls.take_lanes() if _recorder.frames < _recorder.max_frames else []


## It says where it was played, since another processor or engine is the usual cause of a desync.
func replay() -> Dictionary:
	var meta := {
		"platform": "%s %s" % [OS.get_name(), Engine.get_architecture_name()],
		"godot": Engine.get_version_info().string,
	}
	return _recorder.replay(_run.score, "rle").merged({"meta": meta})


func _learn_bindings() -> void:
	_run.bindings.take()
	_controls.learn(_run.bindings)


func _hear(event: InputEvent) -> void:
	_controls.hear(event)
	if event is InputEventKey and event.is_pressed() and (event as InputEventKey).keycode == END_KEY:
		_run.end()


func _record() -> void:
	_recorder.record(_run.feed.lanes)
	if _recorder.hash_due():
		_recorder.add_hash(_run.state_hash())
	_client.seal(_recorder)


func _follow_release() -> void:
	if not _run.has_ended:
		_run.feed.release()
