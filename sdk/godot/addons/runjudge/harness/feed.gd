extends RefCounted
## Turns lanes into the input events that the game gets: in play, in watching and on the server.

const Bindings := preload("bindings.gd")
const Gate := preload("gate.gd")
const Layout := preload("layout.gd")
const Mouse := preload("mouse.gd")

const CLICK_DEVICE := 998  # of a click that is an action too. The Input singleton never hears of it

## As of the last tick.
var lanes: Array

var _layout: Layout
var _bindings: Bindings
var _gate: Gate
var _mouse: Mouse
var _has_sent := false
var _was_captured := false  # as of the last tick
var _buttons: Array[InputEvent] = []  # the event of each
var _disturbances: Array[InputEvent] = []


func _init(layout: Layout, bindings: Bindings, gate: Gate, mouse: Mouse) -> void:
	_layout = layout
	_bindings = bindings
	_gate = gate
	_mouse = mouse
	lanes = layout.idle_lanes()
	for button in layout.buttons:
		_buttons.append(bindings.keys.get(button, Layout.device_event(button)))


func mouse_position() -> Vector2:
	return Vector2(lanes[1], lanes[2]) if _layout.has_mouse else Vector2.ZERO


func send(next: Array) -> void:
	if _disturbances:
		_undo_disturbances()
	# On the first tick, and as a captured mouse is let go, its lanes change without its moving.
	var mouse_jumps := not _has_sent or _was_captured and not _mouse.is_captured()
	_has_sent = true
	_was_captured = _mouse.is_captured()
	if next == lanes:
		return
	var before := lanes
	var events: Array[InputEvent] = []
	lanes = next
	if _layout.has_mouse and (lanes[1] != before[1] or lanes[2] != before[2]):
		events.append(_motion_event(before, mouse_jumps))
	for index in _bindings.sticks.size():
		if lanes[_layout.first_analog_lane + index] != before[_layout.first_analog_lane + index]:
			events.append(_stick_event(index))
	_gate.send(events)
	if lanes[0] != before[0]:
		_bindings.take()
		_send_buttons(lanes[0] ^ before[0])


## Lets go of every button and stick.
func release() -> void:
	var idle := _layout.idle_lanes()
	for lane in range(1, _layout.first_analog_lane):
		idle[lane] = lanes[lane]
	send(idle)


## The Input singleton has seen this real event, and would tell the game of it if asked.
func note_disturbance(event: InputEvent) -> void:
	if event is InputEventKey or event is InputEventMouseButton:
		_disturbances.append(event)


## For when the engine has released every action by itself.
func hold_again() -> void:
	var events: Array[InputEvent] = []
	for index in _bindings.sticks.size():
		events.append(_stick_event(index))
	events.append_array(_button_events(lanes[0]))
	_gate.correct(events)


# An action that a mouse button has worked is one event with that click, as it is without the
# add-on: it has a position, and a Control may swallow it.
func _send_buttons(changed: int) -> void:
	var actions := 0
	var clicks := 0
	for action: String in _bindings.clicks:
		var stand_in: InputEventMouseButton = _bindings.clicks[action]
		var action_bit := 1 << _layout.buttons.find(action)
		var click_bit := _bit_of(stand_in.button_index)
		var both := action_bit | click_bit
		var is_clicked: bool = click_bit != 0 and changed & both == both and lanes[0] & both in [0, both]
		stand_in.device = CLICK_DEVICE if is_clicked else Bindings.NO_DEVICE
		if is_clicked:
			actions |= action_bit
			clicks |= click_bit
	_gate.send(_button_events(changed & ~(actions | clicks)))
	_gate.correct(_button_events(actions | clicks))
	for click in _button_events(clicks):
		click.device = CLICK_DEVICE
		_gate.deliver(click)


# 0 if that button is not recorded.
func _bit_of(mouse_button: MouseButton) -> int:
	for index in _buttons.size():
		var click := _buttons[index] as InputEventMouseButton
		if click and click.button_index == mouse_button:
			return 1 << index
	return 0


func _button_events(bits: int) -> Array[InputEvent]:
	var events: Array[InputEvent] = []
	for index in _buttons.size():
		if bits >> index & 1:
			events.append(_button_event(index))
	return events


func _undo_disturbances() -> void:
	var events: Array[InputEvent] = []
	for real in _disturbances:
		var release: InputEvent = real.duplicate()
		release.set("pressed", false)
		release.set("echo", false)
		events.append(release)
	_disturbances.clear()
	for index in _buttons.size():
		if lanes[0] >> index & 1 and not _bindings.keys.has(_layout.buttons[index]):
			events.append(_button_event(index))
	_gate.correct(events)


func _button_event(index: int) -> InputEvent:
	var event: InputEvent = _buttons[index].duplicate()
	event.set("pressed", lanes[0] >> index & 1 == 1)
	if event is InputEventMouse:
		_place(event as InputEventMouse, lanes[0])
	return event


func _stick_event(index: int) -> InputEvent:
	var event: InputEventJoypadMotion = _bindings.sticks[index].duplicate()
	event.axis_value = float(lanes[_layout.first_analog_lane + index]) / Layout.STICK_STEPS
	return event


func _motion_event(before: Array, jumps: bool) -> InputEvent:
	var event := InputEventMouseMotion.new()
	_place(event, before[0])
	for axis in 0 if jumps else 2:
		event.relative[axis] = wrapi(lanes[1 + axis] - before[1 + axis], Layout.MOUSE_MIN, Layout.MOUSE_MAX + 1)
	event.screen_relative = event.relative
	event.velocity = event.relative * Engine.physics_ticks_per_second
	event.screen_velocity = event.velocity
	return event


func _place(event: InputEventMouse, held: int) -> void:
	event.position = _mouse.in_viewport(_gate.get_window())
	event.global_position = event.position
	for index in _buttons.size():
		var button := _buttons[index] as InputEventMouseButton
		if button and held >> index & 1:
			event.button_mask |= 1 << (button.button_index - 1)
