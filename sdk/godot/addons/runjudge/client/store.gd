extends RefCounted
## One player's saved values, each a JSON file in one folder. What the disk refuses stays in memory.

const Json := preload("json.gd")

## Seconds after which a lock counts as left behind by a process that died.
const LOCK_SECONDS := 10

var _folder: String
var _unsaved := {}


func _init(folder: String) -> void:
	_folder = folder


## Empty if there is none, or if its file is damaged.
func read(key: String) -> Dictionary:
	var value: Variant = _unsaved[key] if _unsaved.has(key) else Json.read(path_of(key))
	return value if value is Dictionary else {}


## The file is replaced whole or not at all.
func write(key: String, value: Dictionary) -> void:
	var text := JSON.stringify(value)
	var draft := "%s.%d.new" % [path_of(key), OS.get_process_id()]
	DirAccess.make_dir_recursive_absolute(_folder)
	var file := FileAccess.open(draft, FileAccess.WRITE)
	if file:
		file.store_string(text)
		file.close()
	# A write that fails on closing is not reported, so the file is read back.
	var whole := file != null and FileAccess.get_file_as_string(draft) == text
	if whole and DirAccess.rename_absolute(draft, path_of(key)) == OK:
		_unsaved.erase(key)
	else:
		push_warning("runjudge: %s is kept in memory only: cannot write in %s" % [key, _folder])
		_unsaved[key] = value


func remove(key: String) -> void:
	_unsaved.erase(key)
	if FileAccess.file_exists(path_of(key)) and DirAccess.remove_absolute(path_of(key)) != OK:
		push_warning("runjudge: cannot remove " + path_of(key))


## In alphabetical order.
func keys_from(prefix: String) -> PackedStringArray:
	var found := {}
	var folder := DirAccess.open(_folder)
	for file: String in folder.get_files() if folder else PackedStringArray():
		if file.get_extension() == "json":
			found[file.get_basename()] = true
	found.merge(_unsaved)
	var keys := PackedStringArray()
	for key: String in found:
		if key.begins_with(prefix):
			keys.append(key)
	keys.sort()
	return keys


## A process has the lock if it writes a lock file and then finds no other. Gives the key to remove.
func lock() -> String:
	var held := _try_lock()
	while not held:
		OS.delay_msec(Time.get_ticks_usec() % 20)
		held = _try_lock()
	return held


func _try_lock() -> String:
	var now := int(Time.get_unix_time_from_system())
	var own := "lock-%d-%d" % [now, OS.get_process_id()]
	write(own, {})
	for key in keys_from("lock-"):
		if absi(now - key.get_slice("-", 1).to_int()) >= LOCK_SECONDS:
			remove(key)
		elif key != own:
			remove(own)
			return ""
	return own


func path_of(key: String) -> String:
	return _folder.path_join(key + ".json")
