extends RefCounted
## Has bodies, areas and controls follow the recorded mouse while it rests.
##
## On each tick without a mouse event, and after a change of scene, the engine makes up an event at
## the system's mouse. This makes that event first, at the recorded one.

const Mouse := preload("mouse.gd")

# The engine keeps events of this device from scripts' _input and its kin.
const INTERNAL_DEVICE := -2

var _tree: SceneTree
var _mouse: Mouse
var _viewports: Array[Viewport] = []  # those that the window's mouse can reach
var _was_captured := false  # as the tick's events were sent


func _init(tree: SceneTree, mouse: Mouse) -> void:
	_tree = tree
	_mouse = mouse
	_viewports.append(tree.root)


func adopt(node: Node) -> void:
	if node is SubViewport and node.get_parent() is SubViewportContainer:
		_viewports.append(node)
		node.tree_exiting.connect(func() -> void: _viewports.erase(node), CONNECT_ONE_SHOT)


## Call it once the run's scene is in the tree.
func begin() -> void:
	_tree.physics_frame.connect(_before_picking)
	_tree.root.child_entered_tree.connect(_on_root_child)


func end() -> void:
	if _tree.physics_frame.is_connected(_before_picking):
		_tree.physics_frame.disconnect(_before_picking)
		_tree.root.child_entered_tree.disconnect(_on_root_child)


func before_events() -> void:
	_was_captured = _mouse.is_captured()


# A captured mouse picks nothing, but the server's engine does not know that it is captured.
func _before_picking() -> void:
	for viewport in _viewports:
		if viewport.physics_object_picking and (_was_captured or _mouse.is_captured() or not _hover(viewport)):
			viewport.physics_object_picking = false
			viewport.set_physics_object_picking.call_deferred(true)


# False if the engine would still make up its own event, as it would behind a dialog.
func _hover(viewport: Viewport) -> bool:
	if viewport.gui_get_hovered_control():
		return true
	var prints_errors := Engine.print_error_messages
	Engine.print_error_messages = false  # the call is deprecated, but no other goes past the controls
	viewport.push_unhandled_input(_resting_event(viewport), true)
	Engine.print_error_messages = prints_errors
	return viewport.is_input_handled()


func _on_root_child(node: Node) -> void:
	if node == _tree.current_scene and not _tree.root.gui_disable_input:
		_tree.root.gui_disable_input = true
		_tree.root.set_disable_input.call_deferred(false)
		_after_scene_change.call_deferred()


func _after_scene_change() -> void:
	_tree.root.push_input(_resting_event(_tree.root), true)


func _resting_event(viewport: Viewport) -> InputEventMouseMotion:
	var event := InputEventMouseMotion.new()
	event.device = INTERNAL_DEVICE
	event.position = _mouse.in_viewport(viewport)
	event.global_position = event.position
	event.button_mask = Input.get_mouse_button_mask()
	return event
