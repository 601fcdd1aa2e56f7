extends RefCounted
## Makes the tree as it is on the server when a run begins, whatever was played before.

const Drawing := preload("drawing.gd")
const Focus := preload("focus.gd")
const Mouse := preload("mouse.gd")
const State := preload("state.gd")

## The project's own, without the add-on's.
var autoloads: Array[Node] = []
## A run is the whole game, unless the manifest names the scene of one.
var is_whole_game: bool
var mouse: Mouse
var drawing: Drawing

var _tree: SceneTree
var _first_mouse_mode := Input.MOUSE_MODE_VISIBLE
var _lasting: Array[Node] = []  # the root's children that outlast a run
var _scene_path: String
var _first_values := {}  # from each autoload to its variables
var _scene_references: Array[Array] = []  # an autoload, its variable, and a path in the scene


## Call it as the add-on enters the tree, when no node is ready yet.
func _init(add_on: Node, scene_path: String, add_on_mouse: Mouse, add_on_drawing: Drawing) -> void:
	_tree = add_on.get_tree()
	mouse = add_on_mouse
	drawing = add_on_drawing
	add_on.ready.connect(func() -> void: _first_mouse_mode = mouse.mouse_mode)
	# Else a thread builds the navigation map, and the tick on which it is done is a matter of luck.
	ProjectSettings.set_setting("navigation/world/map_use_async_iterations", false)
	ProjectSettings.set_setting("navigation/world/region_use_async_iterations", false)
	_lasting.append(add_on)
	is_whole_game = scene_path.is_empty()
	_scene_path = ProjectSettings.get_setting("application/run/main_scene") if is_whole_game else scene_path
	for node in _tree.root.get_children():
		if node != add_on and ProjectSettings.has_setting("autoload/" + node.name):
			autoloads.append(node)
	if is_whole_game and autoloads:
		seed(0)  # what autoloads draw as they start must be the same everywhere
		autoloads[-1].ready.connect(_remember_autoloads)


## Call it after the engine's first tick, by when autoloads have put their helpers beside themselves.
func note_lasting_nodes() -> void:
	_lasting.append_array(_tree.root.get_children())
	_lasting.erase(_tree.current_scene)


## False where the editor or a test has started another scene, which is then left alone.
func starts_at_main_scene() -> bool:
	var scene := _tree.current_scene
	var path := _scene_path
	if path.begins_with("uid://"):
		path = ResourceUID.get_id_path(ResourceUID.text_to_id(path))
	return scene != null and scene.scene_file_path == path


func clear() -> void:
	_tree.unload_current_scene()
	for node in _tree.root.get_children():
		if node not in _lasting:
			node.free()
	_tree.paused = false
	Engine.time_scale = 1.0
	mouse.mouse_mode = _first_mouse_mode
	_fix_view()


## Null if it cannot be. Call [method clear] a tick earlier, so that no resource that the last play has
## changed is still in the engine's cache.
func load_scene() -> PackedScene:
	seed(0)  # what scripts draw as they load must be the same everywhere
	return load(_scene_path) as PackedScene


## False if the scene cannot be made.
func open(packed: PackedScene) -> bool:
	Focus.send_mouse_away(_tree.root)
	# The order in which bodies collide depends on all that their space has held.
	var old_world := _tree.root.world_3d  # it must outlive the change
	_tree.root.world_2d = World2D.new()
	_tree.root.world_3d = World3D.new()
	_tree.root.world_3d.fallback_environment = old_world.fallback_environment
	for autoload: Node in _first_values:
		var values: Dictionary = _first_values[autoload].duplicate(true)
		for variable: String in values:
			var value: Variant = values[variable]
			if typeof(value) != TYPE_OBJECT or is_instance_valid(value):
				autoload.set(variable, value)

	var scene := packed.instantiate() if packed else null
	if not scene:
		return false
	for reference in _scene_references:
		reference[0].set(reference[1], scene.get_node_or_null(reference[2]))
	# As when the engine starts, it is the current scene before it is ready.
	scene.tree_entered.connect(_tree.set_current_scene.bind(scene), CONNECT_ONE_SHOT)
	_tree.root.add_child(scene)
	return true


func _remember_autoloads() -> void:
	var scene := _tree.current_scene
	for autoload in autoloads:
		var values := {}
		var ignored: Variant = autoload.get(State.IGNORED_VARIABLES)
		for variable in State.script_variables(autoload):
			var value: Variant = autoload.get(variable)
			if value is Node and scene and (value == scene or scene.is_ancestor_of(value)):
				_scene_references.append([autoload, variable, scene.get_path_to(value)])
			elif not (ignored and variable in ignored):
				values[variable] = value
		_first_values[autoload] = values.duplicate(true)


# Every player sees just as much of the world, whatever the window's size.
func _fix_view() -> void:
	var root := _tree.root
	root.content_scale_size = Vector2i(
		ProjectSettings.get_setting("display/window/size/viewport_width"),
		ProjectSettings.get_setting("display/window/size/viewport_height")
	)
	root.content_scale_aspect = Window.CONTENT_SCALE_ASPECT_KEEP
	if root.content_scale_mode == Window.CONTENT_SCALE_MODE_DISABLED:
		root.content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS
	if DisplayServer.get_name() == "headless":
		root.size = root.content_scale_size
