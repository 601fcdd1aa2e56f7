extends "overlay.gd"
## What surrounds a game whose run is the whole of it: the name before the first run, and after each
## the verdict, the death cam and the board.

const AddOn := preload("../runjudge.gd")
const DeathCam := preload("death_cam.gd")
const Leaderboard := preload("leaderboard.gd")
const NamePrompt := preload("name_prompt.gd")

# The game shows its own ending meanwhile, and a key that is still being hit starts nothing.
const AFTERMATH_SECONDS := 0.7
const VERDICTS := {
	"accepted": "The server has played your run, and accepts it.",
	"held": "Your run is verified, and waits for a moderator.",
	"pending": "The server has your run, and will play it soon.",
}

var _runs := 0

@onready var _runjudge: AddOn = get_parent()
@onready var _name_prompt: NamePrompt = %NamePrompt
@onready var _results: Control = %Results
@onready var _verdict: Label = %Verdict
@onready var _death_cam: DeathCam = %DeathCam
@onready var _leaderboard: Leaderboard = %Leaderboard
@onready var _again: Button = %Again


func _ready() -> void:
	super()
	_runjudge.run_ended.connect(_on_run_ended)
	_runjudge.run_posted.connect(_on_run_posted)
	_name_prompt.named.connect(_on_named.unbind(1))
	_leaderboard.run_chosen.connect(_watch)
	_again.pressed.connect(_play)
	(%Watch as Button).pressed.connect(_watch.bind(""))
	(%Save as Button).pressed.connect(_save_clip)
	(%Link as Button).pressed.connect(_show_link_code)
	(%Link as Button).visible = not _runjudge.client.guest
	# The engine has started the game by itself, with no seed. That one is not the run.
	get_tree().unload_current_scene.call_deferred()
	if _name_prompt.visible:
		_name_prompt.ask.call_deferred()
	else:
		_on_named()


func _on_named() -> void:
	_runjudge.client.flush()
	_play()


func _play() -> void:
	_runs += 1
	hide()
	_results.hide()
	_verdict.text = ""
	_runjudge.start_run()


func _on_run_ended(outcome: String, score: int) -> void:
	var run := _runs
	if _verdict.text.is_empty() and _runjudge.client.queued():
		_verdict.text = "Sending your run..."
	(%Headline as Label).text = "%sScore: %d" % ["You won! " if outcome == "won" else "", score]
	# Else the game's own "try again" would start a game that nobody records.
	get_viewport().gui_disable_input = true
	await get_tree().create_timer(AFTERMATH_SECONDS, true, false, true).timeout
	get_viewport().gui_disable_input = false
	if run == _runs:
		_show_results()


func _show_results() -> void:
	get_tree().paused = true
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	show()
	if _name_prompt.visible:
		_name_prompt.ask()
	else:
		_results.show()
		_again.grab_focus()


func _on_run_posted(reply: AddOn.Reply) -> void:
	if reply.ok:
		_verdict.text = VERDICTS.get(reply.body.status, str(reply.body.get("detail", "")))
	else:
		_verdict.text = ("Your run is saved for later. " if reply.queued else "") + reply.detail
	# A name that was chosen offline has turned out to be somebody else's.
	if reply.code == "name_taken" and not _runjudge.client.guest and not _results.visible:
		_name_prompt.show()


## "" is the player's own last run.
func _watch(run_id: String) -> void:
	hide()
	if run_id:
		_leaderboard.say((await _runjudge.watch(run_id)).detail)
	else:
		_leaderboard.say(await _runjudge.watch_replay(_runjudge.last_replay))
	_show_results()


func _save_clip() -> void:
	var folder := "user://clips/" + Time.get_datetime_string_from_system().replace(":", "-")
	var error := _death_cam.save(folder)
	var path := ProjectSettings.globalize_path(folder)
	_leaderboard.say("Saved in " + path if error == OK else "Cannot save in %s: %s" % [path, error_string(error)])


func _show_link_code() -> void:
	var reply := await _runjudge.client.link_code()
	_verdict.text = "Type %s on your other device." % reply.body.code if reply.ok else reply.detail
