extends Node
## The autoload [code]Runjudge[/code].
##
## With a [code]godot[/code] section in game.json, it records the game as it is. A run is then the
## whole game, and nothing here needs calling. If that section names a [code]scene[/code], a run
## lies between [method start_run] and [method finish]. Without the section it only offers
## [member client] and the classes below.

const Client := preload("client/client.gd")
const Json := preload("client/json.gd")
const Playback := preload("replay/playback.gd")
const Recorder := preload("replay/recorder.gd")
const Reply := preload("client/reply.gd")
const Verifier := preload("replay/verifier.gd")

const Drawing := preload("harness/drawing.gd")
const Gate := preload("harness/gate.gd")
const Job := preload("harness/job.gd")
const Launch := preload("harness/launch.gd")
const Layout := preload("harness/layout.gd")
const Live := preload("harness/live.gd")
const Mouse := preload("harness/mouse.gd")
const Pacer := preload("harness/pacer.gd")
const Redirect := preload("harness/redirect.gd")
const Run := preload("harness/run.gd")
const Stage := preload("harness/stage.gd")

## These three are emitted only for a run that the player plays: not in watching, nor on the server.
signal run_began
signal run_ended(outcome: String, score: int)
signal run_posted(reply: Reply)
signal watch_ended

const TICKET_WAIT_MS := 3000
const QUIT_WAIT_MS := 3000
const LAST_RUN := "last-run"

var client: Client
## game.json, or empty.
var manifest := Launch.read_manifest()
## Where runs are posted. It starts as the manifest's first board.
var board: String
## The start values of the run in hand, or of the last one. At first they are the defaults.
var start := Recorder.default_start(manifest)
## The player's last run, which [method watch_replay] takes.
var last_replay := {}
## The game's own calls about the mouse and the picture are redirected to these.
var mouse := Mouse.new(_recorded_mouse)
var drawing := Drawing.new()

var _redirect: Redirect
var _layout: Layout
var _gate: Gate
var _stage: Stage
var _pacer: Pacer
var _run: Run  # from its start until its input is given back
var _live: Live
var _job: Job
var _is_starting := false
var _holds_quit := false
var _unrecorded_score := 0


func _enter_tree() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	var boards: Array = manifest.get("boards", {}).keys()
	board = boards[0] if boards else manifest.get("id", "")
	var guest_name := OS.get_environment("RUNJUDGE_GUEST")
	client = Client.new(Launch.server_url(), guest_name)
	client.guest = not guest_name.is_empty()
	add_child(client)
	if not manifest.has("godot"):
		return
	if Launch.has_fixed_step():
		_redirect = Redirect.new()
		_redirect.reload_scripts()
		_layout = Layout.new(manifest)
		_stage = Stage.new(self, manifest.godot.get("scene", ""), mouse, drawing)
		_gate = Gate.new()
		_gate.between_ticks.connect(_stage.note_lasting_nodes, CONNECT_ONE_SHOT)
		add_child(_gate)
	elif Launch.can_restart():
		Launch.restart_with_fixed_step(get_tree())
	elif Launch.has_window() and not OS.has_feature("web"):
		push_warning("runjudge: no run is recorded without " + " ".join(Launch.fixed_step_arguments()))


func _ready() -> void:
	if not _gate:
		return
	if Launch.option("job"):
		_play_job()
		return
	_pacer = Pacer.new(Launch.tick_rate())
	_gate.between_ticks.connect(_pacer.before_tick)
	if not _stage.is_whole_game:
		client.flush()
	elif _stage.starts_at_main_scene():
		add_child(_load_scene("cabinet"))


func _exit_tree() -> void:
	if _run:
		_run.end()


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST and _holds_quit:
		_post_and_quit()


## Sets the run's score, where the manifest has no expression for it.
func score(value: int) -> void:
	_unrecorded_score = value
	if _run and _run.readings:
		_run.readings.score = value


## Sets one of the manifest's [code]stats[/code].
func stat(stat_name: String, value: int) -> void:
	if _run and _run.readings:
		_run.readings.stats[stat_name] = value


## Ends the run with this tick, as "won" or "lost". It then posts itself.
func finish(outcome := "lost") -> void:
	if outcome not in ["won", "lost"]:
		push_error("runjudge: finish() takes \"won\" or \"lost\", not \"%s\"" % outcome)
	elif _run and _run.readings and _run.readings.outcome == "playing":
		_run.readings.outcome = outcome
	elif not _gate:
		run_ended.emit.call_deferred(outcome, _unrecorded_score)


## Is the game being played from a replay, in watching or on the server?
func is_replaying() -> bool:
	return _run != null and _live == null


## Takes a ticket, replaces the current scene with a new one of the run's, and records it. A run in
## hand is ended first. Where nothing can be recorded, as in a web export, it only changes the scene.
func start_run(start_values := {}) -> void:
	if is_replaying() or _is_starting:
		return
	if not _gate:
		var main_scene: String = ProjectSettings.get_setting("application/run/main_scene")
		start = Recorder.default_start(manifest).merged(start_values, true)
		get_tree().change_scene_to_file.call_deferred(manifest.get("godot", {}).get("scene", main_scene))
		return
	_is_starting = true
	await _end_run_in_hand()
	var options := {"ticket": await _take_ticket(), "start": start_values}
	var board_seed: Variant = manifest.get("boards", {}).get(board, {}).get("seed")
	if board_seed is int:
		options["seed"] = board_seed
	var recorder := Recorder.new(_layout.manifest, options)
	_is_starting = false
	_run = Run.new(_layout, _gate, _stage)
	start = recorder.start.duplicate()
	_live = Live.new(_run, recorder, client, _layout, _gate)
	_run.began.connect(_on_run_began)
	_run.ended.connect(_on_run_ended)
	_prepare_and_play(_run, recorder.seed_value, _live.next_lanes)


## Downloads a run and shows it in the game. It returns when that is over, or with the reason why
## it cannot be shown.
func watch(run_id: String) -> Reply:
	var reply := await client.download(run_id)
	var problem: String = await watch_replay(reply.body) if reply.ok else ""
	return Reply.problem("not_watchable", problem) if problem else reply


## Shows a replay in rle, and then goes back to the scene that was there. Gives "", or why it cannot.
func watch_replay(replay: Dictionary) -> String:
	if not _gate or _job or _is_starting:
		return "This build of the game cannot show runs now."
	if replay.get("game") != manifest.id or replay.get("version") != str(manifest.version):
		return "This run is of version %s, and the game is %s." % [replay.get("version"), manifest.version]
	var scene := get_tree().current_scene
	var way_back := scene.scene_file_path if scene and not _stage.is_whole_game else ""
	await _end_run_in_hand()
	var playback := Playback.new(replay, _layout.manifest)
	var run := Run.new(_layout, _gate, _stage)
	var bar := _load_scene("watch_bar")
	_run = run
	start = playback.start.duplicate()
	add_child(bar)
	bar.call("follow", run, playback.frames, _gate, _pacer)
	await _prepare_and_play(run, playback.seed_value, playback.next)
	bar.queue_free()
	_release(run)
	if way_back:
		get_tree().paused = false
		get_tree().change_scene_to_file(way_back)
	watch_ended.emit()
	return run.problem


func _prepare_and_play(run: Run, seed_value: int, next_lanes: Callable) -> void:
	await run.prepare()
	await run.play(seed_value, next_lanes)


# A server starts the engine ahead, and holds it as it opens the job. So that comes last.
func _play_job() -> void:
	RenderingServer.render_loop_enabled = false
	_run = Run.new(_layout, _gate, _stage)
	_job = Job.new(_run, get_tree())
	await _run.prepare()
	var job: Dictionary = Json.read(Launch.option("job"))
	start = job.start
	_job.play(job)


func _recorded_mouse() -> Variant:
	if _run:
		return _run.feed.mouse_position()
	return null


func _load_scene(scene_name: String) -> Node:
	var folder := (get_script() as Script).resource_path.get_base_dir()
	return (load("%s/scenes/%s.tscn" % [folder, scene_name]) as PackedScene).instantiate()


# Its tick is played out first, since the game may have called finish() in it.
func _end_run_in_hand() -> void:
	if _run:
		await _gate.between_ticks
	if _run:
		_run.end()
	while _run:
		await _gate.between_ticks


# A dead line must not keep the player waiting.
func _take_ticket() -> Dictionary:
	var taken: Array[Dictionary] = []
	var ask := func() -> void: taken.append(await client.ticket(board))
	var deadline := Time.get_ticks_msec() + TICKET_WAIT_MS
	ask.call()
	while taken.is_empty() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	return taken[0] if taken else {}


func _release(run: Run) -> void:
	run.give_back_input()
	_run = null
	_live = null


func _on_run_began() -> void:
	# A game that handles the window's closing by itself keeps doing so.
	_holds_quit = get_tree().auto_accept_quit
	get_tree().auto_accept_quit = false
	run_began.emit()


func _on_run_ended() -> void:
	var run := _run
	var counts := run.frames > 0 and (run.outcome != "playing" or run.score != 0)
	last_replay = _live.replay()
	client.store.write(LAST_RUN, last_replay)
	if run.problem:
		push_error("runjudge: " + run.problem)
	if not client.is_inside_tree():
		if counts:
			client.save_for_later(board, last_replay)
		return
	if counts:
		_post(last_replay)
	if _holds_quit:
		get_tree().auto_accept_quit = true
		_holds_quit = false
	# The run may have ended within an input event, where the input map must not change.
	await _gate.between_ticks
	_release(run)
	run_ended.emit(run.outcome, run.score)


func _post(replay: Dictionary) -> void:
	run_posted.emit(await client.submit(board, replay))


func _post_and_quit() -> void:
	var deadline := Time.get_ticks_msec() + QUIT_WAIT_MS
	var waiting := client.queued().size()
	_run.end()
	get_tree().auto_accept_quit = false
	while client.queued().size() > waiting and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	get_tree().quit()
