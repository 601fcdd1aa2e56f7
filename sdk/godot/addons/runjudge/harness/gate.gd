extends Node
## Stands between the engine's input and the game, and finds the moment between two ticks.
##
## The engine empties its queue of input events once before each tick. A marker that was put in that
## queue during the last tick therefore comes out at just the right moment: the last tick is over,
## its timers, tweens and deferred calls too, and a press made now is "just pressed" in both
## _physics_process and _process of the next.

const Focus := preload("focus.gd")

signal between_ticks
## An event of a real device, which the game does not get because the gate is closed.
signal intercepted(event: InputEvent)
## It comes just before [signal between_ticks] where that tick must have nothing pressed.
signal interrupted

enum Source { DEVICE, LANES, CORRECTION }

var focus := Focus.new()

var _is_closed := false
var _source := Source.DEVICE
var _marker: InputEvent  # while it is in the queue
var _marked_frame := -1

@onready var _root := get_tree().root


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	DisplayServer.window_set_input_event_callback(_on_event)
	get_tree().physics_frame.connect(_catch_up)
	add_child(focus)


func _process(_delta: float) -> void:
	_mark()


## From now on the game gets only what is sent.
func close() -> void:
	_is_closed = true
	focus.withhold()


func open() -> void:
	_is_closed = false
	focus.stop_withholding()


## Gives the events to the Input singleton and to the game.
func send(events: Array[InputEvent]) -> void:
	_parse(events, Source.LANES)


## Gives them to the Input singleton alone.
func correct(events: Array[InputEvent]) -> void:
	_parse(events, Source.CORRECTION)


## Gives it to the game alone.
func deliver(event: InputEvent) -> void:
	_root.push_input(event, true)


func _parse(events: Array[InputEvent], source: Source) -> void:
	_source = source
	for event in events:
		Input.parse_input_event(event)
		Input.flush_buffered_events()
	_source = Source.DEVICE


func _mark() -> void:
	var accumulates := Input.use_accumulated_input
	_marker = InputEventAction.new()
	_marked_frame = Engine.get_process_frames()
	Input.use_accumulated_input = true  # else it would not be queued
	Input.parse_input_event(_marker)
	Input.use_accumulated_input = accumulates


func _on_event(event: InputEvent) -> void:
	if event == _marker:
		_on_marker()
	elif _source == Source.LANES:
		deliver(event)
	elif _source == Source.DEVICE:
		_on_device_event(event)


func _on_marker() -> void:
	if Engine.get_process_frames() == _marked_frame:
		_mark.call_deferred()  # the game has emptied the queue by itself
		return
	Input.flush_buffered_events()  # the devices' events, which are behind the marker
	_marker = null
	if _is_closed:
		correct(focus.telltale())
		if focus.is_leaving() or Engine.is_in_physics_frame():
			interrupted.emit()
	between_ticks.emit()


# While a window is dragged, Windows has the engine tick without emptying its queue.
func _catch_up() -> void:
	if _marker:
		Input.flush_buffered_events()


func _on_device_event(event: InputEvent) -> void:
	# No device makes an action, so that is the game's own.
	var passes := not _is_closed or event is InputEventAction
	if passes or EngineDebugger.is_active():
		_root.window_input.emit(event)  # the editor's key that stops the game
	if passes:
		_root.push_input(event)
	else:
		intercepted.emit(event)
