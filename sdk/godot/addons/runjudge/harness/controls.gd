extends RefCounted
## Turns what the player does on real devices into lanes.

const Bindings := preload("bindings.gd")
const Layout := preload("layout.gd")


## One key, button or direction of a stick, and what it works.
class Source:
	var event: InputEvent
	var bit := 0  # of the buttons, or else:
	var lane := 0
	var direction := 1
	var dead_zone := 0.0
	var strength := 0.0


var _layout: Layout
var _root: Window
var _sources: Array[Source] = []
var _tapped := 0  # pressed since the last tick, so that even the shortest press counts
var _mouse: Vector2
var _was_captured := false  # as of the last tick


func _init(layout: Layout, root: Window) -> void:
	_layout = layout
	_root = root
	_mouse = root.get_mouse_position()


## Follows the player's own bindings from now on.
func learn(bindings: Bindings) -> void:
	_sources.clear()
	var analog_actions := []
	for index in _layout.analog.size():
		var actions: Array = _layout.analog[index]
		analog_actions.append_array(actions)
		for side in actions.size():
			for event: InputEvent in bindings.taken.get(StringName(actions[side]), []):
				if event is InputEventJoypadMotion:
					var source := _add(event)
					source.lane = _layout.first_analog_lane + index
					source.direction = 1 if side == actions.size() - 1 else -1
	for index in _layout.buttons.size():
		var button := _layout.buttons[index]
		var own := Layout.device_event(button)
		for event: InputEvent in [own] if own else bindings.taken.get(StringName(button), []):
			if event is InputEventJoypadMotion and button in analog_actions:
				continue
			var source := _add(event)
			source.bit = 1 << index
			source.dead_zone = InputMap.action_get_deadzone(button) if InputMap.has_action(button) else 0.0


func hear(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		# A captured mouse has no place, so its lanes add up its motion, and wrap around.
		_mouse += motion.xformed_by(_from_window()).relative if motion else Vector2.ZERO
	elif event is InputEventMouse:
		_mouse = _from_window() * (event as InputEventMouse).position
	if motion:
		return
	for source in _sources:
		if _is_from(event, source.event):
			source.strength = _strength_of(event, source.event)
			_tapped |= source.bit if source.strength > source.dead_zone else 0


## For when the window loses the focus, and so will not hear of releases.
func release_all() -> void:
	_tapped = 0
	for source in _sources:
		source.strength = 0.0


func take_lanes() -> Array:
	var lanes := _layout.idle_lanes()
	lanes[0] = _tapped
	_tapped = 0
	for source in _sources:
		if source.lane:
			var steps := roundi(source.strength * Layout.STICK_STEPS) * source.direction
			lanes[source.lane] = clampi(lanes[source.lane] + steps, -Layout.STICK_STEPS, Layout.STICK_STEPS)
		elif source.strength > source.dead_zone:
			lanes[0] |= source.bit
	var is_captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	if _was_captured and not is_captured:
		_mouse = _root.get_mouse_position()
	_was_captured = is_captured
	if _layout.has_mouse:
		lanes[1] = wrapi(roundi(_mouse.x), Layout.MOUSE_MIN, Layout.MOUSE_MAX + 1)
		lanes[2] = wrapi(roundi(_mouse.y), Layout.MOUSE_MIN, Layout.MOUSE_MAX + 1)
	return lanes


func _add(event: InputEvent) -> Source:
	var source := Source.new()
	source.event = event
	_sources.append(source)
	return source


func _from_window() -> Transform2D:
	return _root.get_final_transform().affine_inverse()


static func _is_from(event: InputEvent, bound: InputEvent) -> bool:
	var is_pad := bound is InputEventJoypadButton or bound is InputEventJoypadMotion
	return bound.is_match(event, false) and not (is_pad and bound.device not in [-1, event.device])


static func _strength_of(event: InputEvent, bound: InputEvent) -> float:
	if event is InputEventJoypadMotion:
		var direction := signf((bound as InputEventJoypadMotion).axis_value)
		return maxf(0.0, (event as InputEventJoypadMotion).axis_value * direction)
	if event is InputEventWithModifiers:
		var needed := (bound as InputEventWithModifiers).get_modifiers_mask()
		if (event as InputEventWithModifiers).get_modifiers_mask() & needed != needed:
			return 0.0
	return 1.0 if event.is_pressed() else 0.0
