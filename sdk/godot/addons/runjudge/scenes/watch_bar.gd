extends "overlay.gd"
## Shown while a run is watched. It takes no input through the tree, where the run's own goes.

const Gate := preload("../harness/gate.gd")
const Pacer := preload("../harness/pacer.gd")
const Run := preload("../harness/run.gd")

const SLOWEST := 0.25
const FASTEST := 8.0

var _run: Run
var _pacer: Pacer

@onready var _words: Label = $Screen/Bar/Words
@onready var _progress: ProgressBar = $Screen/Bar/Progress


func follow(run: Run, frames: int, gate: Gate, pacer: Pacer) -> void:
	_run = run
	_pacer = pacer
	_progress.max_value = frames
	run.ticked.connect(_show_progress)
	gate.intercepted.connect(_hear)
	gate.focus.engine_released.connect(run.feed.hold_again)


func _exit_tree() -> void:
	_pacer.speed = 1.0


func _show_progress() -> void:
	_progress.value = _run.frames
	_words.text = "Replay at %sx    Left, Right: speed    Esc: stop" % String.num(_pacer.speed)


func _hear(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var key: Key = (event as InputEventKey).keycode if event is InputEventKey else KEY_NONE
	if key == KEY_ESCAPE or event is InputEventJoypadButton:
		_run.end()
	elif key in [KEY_LEFT, KEY_RIGHT]:
		_pacer.speed = clampf(_pacer.speed * (2.0 if key == KEY_RIGHT else 0.5), SLOWEST, FASTEST)
