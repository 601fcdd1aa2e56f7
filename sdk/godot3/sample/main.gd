# The window: keys in, shapes out, and the leaderboard. The rules are in rules.gd.
extends Node2D

const Runjudge = preload("res://runjudge.gd")
const Rules = preload("res://rules.gd")

const SERVER = "http://127.0.0.1:8080"  # RUNJUDGE_URL overrides it
const KEYS = [KEY_LEFT, KEY_RIGHT, KEY_Z, KEY_X, KEY_DOWN]  # in the order of game.json's buttons
const HELP = "Enter: play    W: watch the best run    L: link another device\nArrows: run and dive    Z: jump    X: dash    P: pause"

var manifest: Dictionary = Runjudge.Json.read("res://game.json")
var client: Runjudge.Client
var game: Rules
var recorder: Runjudge.Recorder  # while playing
var playback: Runjudge.Playback  # while watching
var best_run := ""


func _ready() -> void:
	VisualServer.set_default_clear_color(Rules.SKY)
	var url := OS.get_environment("RUNJUDGE_URL")
	client = Runjudge.Client.new(url if url else SERVER)
	add_child(client)
	$Name.visible = not client.player
	if $Name.visible:
		$Name.grab_focus()
	say("")
	var _error := client.connect("sign_in_began", self, "open_browser")
	offer_sign_ins()
	yield(client.flush(), "completed")
	show_board()


func _on_name_entered(text: String) -> void:
	var reply = yield(client.register(text), "completed")
	$Name.visible = not reply.ok and reply.code != "offline"
	say(reply.detail)


func _on_code_entered(code: String) -> void:
	welcome(yield(client.link(code), "completed"))


func _on_sign_in_pressed(provider: String) -> void:
	welcome(yield(client.sign_in(provider), "completed"))


func _unhandled_key_input(event: InputEventKey) -> void:
	if not event.pressed or event.echo or $Name.visible:
		return
	if event.scancode == KEY_ENTER:
		play()
	elif event.scancode == KEY_W and best_run:
		watch()
	elif event.scancode == KEY_L:
		var reply = yield(client.link_code(), "completed")
		say("Type %s on your other device." % reply.body.code if reply.ok else reply.detail)
	elif event.scancode == KEY_P and recorder:
		recorder.paused = not recorder.paused


# Live play and playback differ only in where the lanes come from.
func _physics_process(_delta: float) -> void:
	var lanes = playback.next() if playback else [read_buttons()]
	if playback and lanes:
		var _outcome := game.step(lanes)
	elif recorder and recorder.record(lanes):
		var outcome := game.step(lanes)
		if recorder.hash_due():
			recorder.add_hash(game.state_hash())
		client.seal(recorder)
		say("%.2f s" % (recorder.frames / 60.0))
		if outcome != "playing":
			finish(outcome)
	update()


func _draw() -> void:
	draw_set_transform(Vector2(0, 48), 0, Vector2(1.5, 1.5))
	for shape in game.shapes() if game else []:
		draw_rect(shape[0], shape[1])


func read_buttons() -> int:
	var buttons := 0
	for bit in KEYS.size():
		buttons |= int(Input.is_key_pressed(KEYS[bit])) << bit
	return buttons


func play() -> void:
	var ticket = yield(client.ticket(manifest.id), "completed")
	playback = null
	recorder = Runjudge.Recorder.new(manifest, {"ticket": ticket, "start": {"level": 1}})
	game = Rules.new(recorder)


func finish(outcome: String) -> void:
	var replay := recorder.replay(game.score())
	recorder = null
	if outcome == "lost":
		say("Ouch.")
		return
	var reply = yield(client.submit(manifest.id, replay), "completed")
	if reply.ok:
		say("Your run is %s." % reply.body.status)
	else:
		say(("Saved for later. " if reply.queued else "") + reply.detail)
	show_board()


func watch() -> void:
	var reply = yield(client.download(best_run), "completed")
	say(reply.detail)
	if reply.ok:
		recorder = null
		playback = Runjudge.Playback.new(reply.body, manifest)
		game = Rules.new(playback)


func offer_sign_ins() -> void:
	var reply = yield(client.request(HTTPClient.METHOD_GET, "/v1/providers"), "completed")
	for provider in reply.body.get("providers", []):
		if provider.browser:
			var button := Button.new()
			button.text = "Sign in with " + provider.title
			button.focus_mode = Control.FOCUS_NONE
			var _error := button.connect("pressed", self, "_on_sign_in_pressed", [provider.id])
			$SignIns.add_child(button)


func open_browser(url: String, check: String) -> void:
	say("Go on in your browser, which should show %s." % check)
	var _error := OS.shell_open(url)


func welcome(reply: Dictionary) -> void:
	$Name.visible = not client.player
	say("Welcome, %s." % reply.body.name if reply.ok else reply.detail)


func show_board() -> void:
	var reply = yield(client.entries(manifest.id, {"limit": 10}), "completed")
	$Board.text = ""
	for entry in reply.body.get("entries", []):
		$Board.text += "%d.  %.2f s  %s\n" % [entry.rank, entry.value / 60.0, entry.player.name]
		if entry.rank == 1:
			best_run = entry.run


func say(text: String) -> void:
	$Status.text = HELP + "\n\n" + text
