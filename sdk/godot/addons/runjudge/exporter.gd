@tool
extends EditorExportPlugin
## Puts into an export what its recording needs: game.json and the add-on, whatever the preset leaves
## out, and the scripts with their calls redirected, since it keeps no source to do that in.

const Launch := preload("harness/launch.gd")
const Redirect := preload("harness/redirect.gd")

var _added := PackedStringArray()
var _sources := {}


# Plugins take their turns by name, and this must come before "GDScript", which compiles the file.
func _get_name() -> String:
	return "Add-on runjudge"


func _export_begin(features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	var manifest := Launch.read_manifest()
	_sources = Redirect.new().sources if manifest.has("godot") and not features.has("web") else {}
	_added.clear()
	if manifest:
		_add(Launch.MANIFEST)
	_add_folder(Redirect.ADD_ON)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if _sources.has(path):
		add_file(path, (_sources[path] as String).to_utf8_buffer(), false)
	if _sources.has(path) or _added.has(path):
		skip()


func _add_folder(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() in ["gd", "tscn"]:
			_add(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		_add_folder(folder.path_join(inner))


func _add(path: String) -> void:
	_added.append(path)
	add_file(path, FileAccess.get_file_as_bytes(path), false)
