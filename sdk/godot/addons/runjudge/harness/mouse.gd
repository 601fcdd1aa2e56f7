extends RefCounted
## Answers the questions about the mouse that the engine would put to the system. The game's
## scripts call it once redirect.gd has been through them.

const Launch := preload("launch.gd")

## The server has no mouse that could keep a mode.
var mouse_mode := Input.MOUSE_MODE_VISIBLE:
	get = get_mouse_mode, set = set_mouse_mode

var _recorded: Callable


## [param recorded] gives the mouse's place in the root viewport, or null between runs.
func _init(recorded: Callable) -> void:
	_recorded = recorded


func get_mouse_mode() -> Input.MouseMode:
	return Input.mouse_mode if Launch.has_window() else mouse_mode


func set_mouse_mode(mode: Input.MouseMode) -> void:
	mouse_mode = mode
	Input.mouse_mode = mode


func is_captured() -> bool:
	return get_mouse_mode() == Input.MOUSE_MODE_CAPTURED


func in_viewport(viewport: Viewport) -> Vector2:
	var place: Variant = _recorded.call()
	if place == null:
		return viewport.get_mouse_position()
	if viewport == viewport.get_tree().root:
		return viewport.get_visible_rect().get_center() if is_captured() else place
	var container := viewport.get_parent() as SubViewportContainer
	if not container:
		return viewport.get_mouse_position()
	var shrink := container.stretch_shrink if container.stretch else 1
	return viewport.get_final_transform().affine_inverse() * (in_item(container) / shrink)


func in_canvas(item: CanvasItem) -> Vector2:
	return item.get_canvas_transform().affine_inverse() * in_viewport(item.get_viewport())


func in_item(item: CanvasItem) -> Vector2:
	return item.get_global_transform().affine_inverse() * in_canvas(item)
