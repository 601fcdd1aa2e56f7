extends RefCounted
## Has the game's scripts ask mouse.gd and drawing.gd, in place of the system and the renderer. No
## script can override those calls, so their text is changed: in memory, or on its way into an export.
## The files and the lines' numbers stay as they are.

const ADD_ON := "res://addons/runjudge"
const METHODS := {
	"get_mouse_position": "in_viewport",
	"get_global_mouse_position": "in_canvas",
	"get_local_mouse_position": "in_item",
}
const TELLING_WORDS: Array[String] = ["mouse_position", "mouse_mode", "frame_pre_draw", "frame_post_draw"]
const CALL := r"""(?x)
	(?(DEFINE)
		(?<text> "{3} [\s\S]*? "{3} | " (?:\\.|[^"\\\n])*+ " | ' (?:\\.|[^'\\\n])*+ ')
		(?<brackets> [(\[] (?: (?&text) | (?&brackets) | [^()\[\]] )*+ [)\]])
		(?<gap> (?: \s | \\\r?\n | \# .*+ )*+ )
		(?<keyword> (?:and|await|elif|else|if|in|match|not|or|return|super|while) \b)
		(?<first> [$%] (?: (?&text) | [\w/%]++ ) | (?!(?&keyword)) \w++ | (?&brackets))
	)
	(?: (?&text) | \# .* | \b func \s+ \w+ ) (*SKIP)(*FAIL)
	| (?<![\w.)\]]) (?:
		Input (?= (?&gap) \. (?&gap) (?:[gs]et_)? mouse_mode \b)
		| (?<renderer> RenderingServer) (?= (?&gap) \. (?&gap) frame_ (?:pre|post) _draw \b)
		| (?: (?<asked> (?&first) (?: \h*+ (?&brackets) | (?&gap) \. (?&gap) \w++ )*? )
			(?<before_dot> (?&gap)) \. (?<after_dot> (?&gap)) )?
			(?<method> get_ (?:global_|local_)? mouse_position ) \h*+ \( (?<inside> (?&gap)) \)
	)
"""

## From the path of each script that needs a change to its new source.
var sources := {}

var _call := RegEx.create_from_string(CALL)
var _own_methods: Array[String] = []  # of METHODS, those that a class of the game's has as well
var _changed: Array[GDScript] = []  # one that nothing holds would be read from its file again


func _init() -> void:
	var written := {}
	_read_scripts("res://", written)
	for source: String in written.values():
		for method: String in METHODS:
			if source.contains("func %s(" % method):
				_own_methods.append(method)
	for path: String in written:
		var source := _redirected(written[path])
		if source != written[path]:
			sources[path] = source


## They stay changed for as long as this object lives.
func reload_scripts() -> void:
	for path: String in sources:
		var script: GDScript = load(path)
		if script:
			script.source_code = sources[path]
			script.reload(true)
			_changed.append(script)


func _read_scripts(folder: String, written: Dictionary) -> void:
	if folder == ADD_ON or FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		var source := FileAccess.get_file_as_string(path) if file.ends_with(".gd") else ""
		if TELLING_WORDS.any(func(word: String) -> bool: return source.contains(word)):
			written[path] = source
	for inner in DirAccess.get_directories_at(folder):
		if not inner.begins_with("."):
			_read_scripts(folder.path_join(inner), written)


func _redirected(source: String) -> String:
	var result := ""
	var done := 0
	for found in _call.search_all(source):
		var method := found.get_string("method")
		var asked := found.get_string("asked")
		if method in _own_methods and not asked.ends_with("get_viewport()"):
			continue
		result += source.substr(done, found.get_start() - done)
		result += "Runjudge.drawing" if found.get_string("renderer") else "Runjudge.mouse"
		done = found.get_end()
		if method:
			var gaps := found.get_string("before_dot") + found.get_string("after_dot") + found.get_string("inside")
			result += ".%s(%s%s)" % [METHODS[method], _redirected(asked) if asked else "self", gaps]
	return result + source.substr(done)
