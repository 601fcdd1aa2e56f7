extends RefCounted
## One play of the game from a seed and lanes. Playing, watching and verifying all go through this,
## and differ only in where the lanes come from.

const Bindings := preload("bindings.gd")
const Feed := preload("feed.gd")
const Gate := preload("gate.gd")
const Hover := preload("hover.gd")
const Layout := preload("layout.gd")
const Readings := preload("readings.gd")
const Sight := preload("sight.gd")
const Stage := preload("stage.gd")
const State := preload("state.gd")

## The scene is ready, and has had no tick.
signal began
## A tick is over. Its lanes are in [member feed].
signal ticked
signal ended

## These four are as of the last whole tick. One that is cut short does not count.
var frames := 0
var score := 0
var stats := {}
var outcome := "playing"
## Why the game could not be played, or "".
var problem := ""
var has_ended := false
## Null until the run begins, so that what an earlier scene reports does not count.
var readings: Readings
var bindings: Bindings
var feed: Feed

var _section: Dictionary  # the manifest's `godot`
var _gate: Gate
var _stage: Stage
var _hover: Hover
var _sight := Sight.new()
var _scene: PackedScene
var _dice := RandomNumberGenerator.new()


func _init(layout: Layout, gate: Gate, stage: Stage) -> void:
	_gate = gate
	_stage = stage
	_section = layout.manifest.godot
	bindings = Bindings.new(layout)
	feed = Feed.new(layout, bindings, gate, stage.mouse)
	_hover = Hover.new(gate.get_tree(), stage.mouse)


## Does all that needs neither the seed nor the start values. Await it, and then call [method play].
func prepare() -> void:
	_gate.close()
	_stage.drawing.follows_ticks = true
	_gate.intercepted.connect(feed.note_disturbance)
	bindings.take()
	for action in InputMap.get_actions():
		Input.action_release(action)
	# The first tick lets the caller's own scene finish, and the second lets what it left run out.
	for _tick in 2:
		await _gate.between_ticks
		if has_ended:
			return
		_stage.clear()
	_scene = _stage.load_scene()


## [param next_lanes] is called before each tick, and ends the run by giving an empty array.
func play(seed_value: int, next_lanes: Callable) -> void:
	if has_ended:
		return
	readings = Readings.new(_section, _stage.autoloads)
	_dice.seed = seed_value
	seed(_dice.randi())
	_gate.get_tree().node_added.connect(_adopt)
	problem = readings.problem if _stage.open(_scene) else "the game's scene cannot be loaded"
	_scene = null  # else a game that reloads it would find its resources as it has left them
	_hover.begin()
	began.emit()
	while not has_ended and not problem and outcome == "playing":
		var lanes: Array = next_lanes.call()
		if lanes.is_empty():
			break
		# What sound and particles draw differs between machines. This keeps it within one tick.
		seed(_dice.randi())
		_stage.drawing.tick()
		_sight.look()
		_hover.before_events()
		feed.send(lanes)
		await _gate.between_ticks
		if not has_ended:
			_count_tick()
	end()


## Ends it at once. The scene goes on, without input until [method give_back_input].
func end() -> void:
	if not has_ended:
		has_ended = true
		if readings:
			for message: String in readings.unread():
				push_warning("runjudge: " + message)
		ended.emit()


func give_back_input() -> void:
	feed.release()
	bindings.give_back()
	_hover.end()
	_stage.drawing.follows_ticks = false
	_gate.open()
	_gate.intercepted.disconnect(feed.note_disturbance)
	if _gate.get_tree().node_added.is_connected(_adopt):
		_gate.get_tree().node_added.disconnect(_adopt)


func state_hash() -> String:
	return State.hash_of(_gate.get_tree().current_scene, score)


func state() -> Dictionary:
	var scene := _gate.get_tree().current_scene
	var nodes := _stage.autoloads.duplicate()
	if scene:
		nodes.append(scene)
	return State.describe(nodes)


func _adopt(node: Node) -> void:
	_sight.adopt(node)
	_hover.adopt(node)


func _count_tick() -> void:
	readings.read(_gate.get_tree().current_scene)
	frames += 1
	score = readings.score
	stats.merge(readings.stats, true)
	outcome = readings.outcome
	ticked.emit()
