extends RefCounted
## The server's side: plays a job on the game, prints the RESULT line and quits.

const Film := preload("film.gd")
const Playback := preload("../replay/playback.gd")
const Run := preload("run.gd")
const Verifier := preload("../replay/verifier.gd")

const FLUSH_SETTING := "application/run/flush_stdout_on_print"

var _run: Run
var _tree: SceneTree
var _job: Dictionary
var _hashes: Array[String] = []
var _film: Film


func _init(run: Run, tree: SceneTree) -> void:
	_run = run
	_tree = tree


## Call it once the run is prepared.
func play(job: Dictionary) -> void:
	_job = job
	if _job.has("clip"):
		_film = Film.new(_tree.root, _job.clip.from, _job.clip.to, _job.clip.dir)
		_job.frames = mini(_job.frames, _job.clip.to)
	var playback := Playback.new(_job)
	_run.ticked.connect(_on_tick)
	_run.ended.connect(_report)
	_run.play(playback.seed_value, func() -> Array: return playback.next())


func _on_tick() -> void:
	if _job.hash_every > 0 and _run.frames % _job.hash_every == 0:
		_hashes.append(_run.state_hash())
	if _film:
		_film.after_frames(_run.frames)


func _report() -> void:
	var problem := _run.problem
	if _film and not _film.finish() and not problem:
		problem = "ffmpeg could not make the video"
	var result := {
		"outcome": _run.outcome, "score": _run.score, "frames": _run.frames, "stats": _run.stats,
		"hashes": _hashes,
	}
	# A game that has quit has already lost its scene.
	if _job.get("state") and _tree.current_scene:
		result["state"] = _run.state()
	Engine.print_to_stdout = true
	if _job.get("state") and _run.readings and _run.readings.unread():
		print("\nREMARK ", _run.readings.unread()[0])
	print("\n", "PROBLEM " + problem if problem else Verifier.result_line(result))
	# The verdict waits for the exit, and an orderly one takes longer than a short run. The check's
	# jobs, which ask for the state, need its status.
	if not _job.get("state") and ProjectSettings.get_setting_with_override(FLUSH_SETTING):
		OS.kill(OS.get_process_id())
	_tree.quit()
