extends SceneTree
## Run in the sandbox, with Godot's path and a project's folder as its arguments. It imports a copy
## of the project in HOME, and leaves all that the game needs there as game.pck.

# Larger files are linked instead, to save room. The editor rewrites only small ones.
const LARGEST_COPIED := 1 << 16
const NOT_PACKED: Array[String] = [".godot/editor", ".godot/shader_cache"]

var _copy := OS.get_environment("HOME").path_join("copy")
var _packer := PCKPacker.new()
var _problem := ""


func _init() -> void:
	var arguments := OS.get_cmdline_user_args()
	_mirror(arguments[1], _copy)
	if not _problem:
		_import(arguments[0])
	if not _problem:
		_expect(_packer.pck_start(_copy.get_base_dir().path_join("game.pck")), "starting the pack")
		_pack("")
		_expect(_packer.flush(), "writing the pack")
	if _problem:
		printerr(_problem)
	quit(1 if _problem else 0)


func _expect(error: Error, what: String) -> void:
	if error != OK and not _problem:
		_problem = "%s: %s. The disk may be full." % [what, error_string(error)]


func _mirror(from: String, to: String) -> void:
	var folder := DirAccess.open(from)
	if not folder:
		return
	_expect(DirAccess.make_dir_absolute(to), to)
	if folder.file_exists(".gdignore"):
		FileAccess.open(to.path_join(".gdignore"), FileAccess.WRITE)
	for name in folder.get_files():
		var file := FileAccess.open(from.path_join(name), FileAccess.READ)
		if file and file.get_length() > LARGEST_COPIED and name != "project.godot":
			_expect(folder.create_link(from.path_join(name), to.path_join(name)), name)
		elif file:
			_expect(DirAccess.copy_absolute(from.path_join(name), to.path_join(name)), name)
	for name in folder.get_directories():
		_mirror(from.path_join(name), to.path_join(name))


func _import(godot: String) -> void:
	var printed := []
	var status := OS.execute(godot, ["--headless", "--path", _copy, "--import"], printed, true)
	if status != 0:
		_problem = "%s\ngodot --import ended with status %d." % ["".join(printed), status]


func _pack(inner: String) -> void:
	var folder := DirAccess.open(_copy.path_join(inner))
	folder.include_hidden = true
	for name in folder.get_files():
		var path := inner.path_join(name)
		if not _is_replaced_by_import(path):
			_expect(_packer.add_file("res://" + path, _copy.path_join(path)), path)
	for name in folder.get_directories():
		if inner.path_join(name) not in NOT_PACKED:
			_pack(inner.path_join(name))


# A pack that lacks a resource would play another game, and so reject honest runs.
func _is_replaced_by_import(path: String) -> bool:
	var settings := ConfigFile.new()
	if not FileAccess.file_exists(_copy.path_join(path + ".import")):
		return false
	_expect(settings.load(_copy.path_join(path + ".import")), path + ".import")
	var products: Array = settings.get_value("deps", "dest_files", [])
	for product: String in products:
		if not FileAccess.file_exists(_copy.path_join(product.trim_prefix("res://"))):
			_expect(ERR_FILE_NOT_FOUND, "%s was not imported" % path)
	return not products.is_empty()
