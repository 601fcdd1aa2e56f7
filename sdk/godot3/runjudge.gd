# runjudge for Godot 3.2 and later 3.x: one script, no plugin.
#
#   const Runjudge = preload("res://runjudge.gd")
#   var client = Runjudge.Client.new("https://scores.example.com", "ada")
#   add_child(client)
#   var ticket = yield(client.ticket("my-board"), "completed")     # null when offline
#   var recorder = Runjudge.Recorder.new(Runjudge.Json.read("res://game.json"), {"ticket": ticket})
#   # in _physics_process:
#   if recorder.record([buttons]):
#       game.step([buttons])
#   client.seal(recorder)
#   # at the end:
#   var reply = yield(client.submit("my-board", recorder.replay(game.score())), "completed")
extends Reference

const CHARS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"


# Godot reads every JSON number as a float, and writes large floats rounded. This keeps them whole.
class Json:
	static func parse(text: String):
		return null if validate_json(text) != "" else _whole(parse_json(text))

	static func read(path: String):
		var file := File.new()
		return parse(file.get_as_text()) if file.open(path, File.READ) == OK else null

	static func _whole(value):
		if value is Dictionary or value is Array:
			for key in value.keys() if value is Dictionary else range(value.size()):
				value[key] = _whole(value[key])
		return int(value) if value is float and value == floor(value) else value


class Recorder:
	var paused := false  # while true, record() takes nothing
	var frames := 0
	var seed_value: int  # `seed` is a built-in function
	var players: int
	var start: Dictionary
	var ticket
	var hash_every: int
	var hashes := []
	var _manifest: Dictionary
	var _lanes := []  # [min, max, bytes] for each
	var _bytes := StreamPeerBuffer.new()
	var _stretches := []  # [count, lanes]
	var _sealed := 0

	# Options: ticket, seed, players, start, hash_every. The seed is the ticket's, else the one
	# given, else random.
	func _init(manifest: Dictionary, options := {}):
		var random := RandomNumberGenerator.new()
		random.randomize()
		_manifest = manifest
		ticket = options.get("ticket")
		seed_value = ticket["seed"] if ticket else options.get("seed", random.randi() >> 1)
		players = options.get("players", 1)
		# The verifier's game is given every start value, so the live one must be too.
		start = options.get("start", {}).duplicate()
		for value in manifest.get("start", []):
			if not start.has(value.name):
				start[value.name] = value.get("default", int(clamp(0, value["min"], value["max"])))
		hash_every = options.get("hash_every", 60)
		var buttons: int = manifest.buttons.size()
		for _player in players:
			_lanes.append([0, (1 << buttons) - 1, (buttons + 7) >> 3])
			for axis in manifest.get("axes", []):
				var narrow: bool = axis["min"] >= -128 and axis["max"] <= 127
				_lanes.append([axis["min"], axis["max"], 1 if narrow else 2])

	# Takes each player's buttons and then axes. Step the game only if this returns true.
	func record(lanes: Array) -> bool:
		if paused or frames >= _manifest.get("max_frames", 216000):
			return false
		var row := lanes.duplicate()
		while row.size() < _lanes.size():
			row.append(0)
		for i in row.size():
			if i >= _lanes.size() or not row[i] is int or row[i] < _lanes[i][0] or row[i] > _lanes[i][1]:
				push_error("runjudge: frame %d, lane %d: %s is not in game.json's range" % [frames, i, row[i]])
				return false
		for i in row.size():
			for byte in _lanes[i][2]:
				_bytes.put_u8((row[i] >> (8 * byte)) & 255)
		if frames == 0 or _stretches.back()[1] != row:
			_stretches.append([0, row])
		_stretches.back()[0] += 1
		frames += 1
		return true

	# After a step: should add_hash() be given the state's hash now?
	func hash_due() -> bool:
		return hash_every > 0 and frames == (hashes.size() + 1) * hash_every

	func add_hash(state_hash) -> void:
		hashes.append(str(state_hash))

	# Will the next take_seal() give one?
	func seal_due() -> bool:
		var every: int = ticket.seal_every if ticket else 0
		return every > 0 and frames >= _sealed - _sealed % every + every

	# The seal that is due, once; else null.
	func take_seal():
		if not seal_due():
			return null
		_sealed = frames
		var context := HashingContext.new()
		if context.start(HashingContext.HASH_SHA256) != OK or context.update(_bytes.data_array) != OK:
			return null
		return {"frame": frames, "hash": context.finish().hex_encode()}

	# Encodings: chars (the default where it fits), rle (the default elsewhere) and bytes.
	func replay(score: int, encoding := "") -> Dictionary:
		var fits_chars: bool = _lanes.size() == 1 and _lanes[0][1] < 64
		if encoding != "bytes":
			encoding = "chars" if fits_chars and encoding != "rle" else "rle"
		var result := {
			"format": 1, "game": _manifest.id, "version": str(_manifest.version),
			"seed": seed_value, "players": players, "start": start, "score": score,
			"frames": frames, "encoding": encoding, "inputs": _encode(encoding),
		}
		if hashes:
			result.hash_every = hash_every
			result.hashes = hashes.duplicate()
		if ticket:
			result.ticket = ticket.id
		return result

	# The run so far, for resume() and for Playback.
	func save() -> Dictionary:
		var saved := replay(0, "rle")
		saved.hash_every = hash_every
		saved.seal_every = ticket.seal_every if ticket else 0
		return saved

	func _encode(encoding: String) -> String:
		if encoding == "bytes":
			return Marshalls.raw_to_base64(_bytes.data_array) if frames > 0 else ""
		var items := PoolStringArray()
		for stretch in _stretches:
			if encoding == "chars":
				items.append(CHARS[stretch[1][0]].repeat(stretch[0]))
			else:
				items.append("%d:%s" % [stretch[0], PoolStringArray(stretch[1]).join(",")])
		return items.join("" if encoding == "chars" else " ")


# Hands out frames in turn, from a job or from a replay in `rle`, as Client.download() gives it.
class Playback:
	var frame := 0
	var frames: int
	var seed_value: int
	var players: int
	var start: Dictionary
	var _events := []
	var _event := 0

	# A replay needs the manifest too, because it leaves out the last lanes where they are 0.
	func _init(source: Dictionary, manifest = null):
		seed_value = source["seed"]
		players = source.players
		start = source.start
		if source.has("events"):
			_events = source.events
			frames = source.frames
		elif manifest and source.encoding == "rle":
			var lanes: int = players * (1 + manifest.get("axes", []).size())
			for item in source.inputs.split(" ", false):
				var event := []
				for number in item.replace(":", ",").split(","):
					event.append(int(number))
				while event.size() <= lanes:
					event.append(0)
				var count: int = event[0]
				event[0] = frames
				_events.append(event)
				frames += count
		else:
			push_error("runjudge: Playback takes a job, or a replay in rle and its manifest")

	# The next frame's lanes, or null after the last.
	func next():
		if frame >= frames:
			return null
		while _event + 1 < _events.size() and _events[_event + 1][0] <= frame:
			_event += 1
		frame += 1
		var lanes: Array = _events[_event].duplicate()
		lanes.pop_front()
		return lanes


# A recorder that goes on from what save() gave. Null if that is damaged, or of another game or
# version.
static func resume(manifest: Dictionary, saved):
	if not saved is Dictionary or not saved.has_all(["seed", "players", "start", "encoding", "inputs"]):
		return null
	if saved.get("game") != manifest.id or saved.get("version") != str(manifest.version):
		return null
	var options: Dictionary = saved.duplicate()
	if saved.has("ticket"):
		options.ticket = {"id": saved.ticket, "seed": saved["seed"], "seal_every": saved.get("seal_every", 0)}
	var recorder := Recorder.new(manifest, options)
	var playback := Playback.new(saved, manifest)
	for _frame in playback.frames:
		if not recorder.record(playback.next()):
			return null
	recorder.hashes = saved.get("hashes", []).duplicate()
	recorder._sealed = recorder.frames
	return recorder if recorder.frames == saved.get("frames") else null


# Add it to the tree. Each request is a coroutine whose result is a reply:
# {ok, status, body, code, detail, retry_after, queued}, and for an upload `key` and `board`.
class Client extends Node:
	signal submitted(reply)  # for every upload, and for a verdict that comes later
	signal player_changed(player)  # null when there is none any more
	signal sign_in_began(url, check)  # open the one, as with OS.shell_open(), and show the other
	signal _registered(reply)

	const SOON = 1  # seconds from a start or a sign-in until the queue is looked at
	const PATIENCE = 20  # how many times longer a run waits when the server cannot take it yet
	const SIGN_IN_SECONDS = 600  # that a sign-in in a browser lasts
	const LOCK_SECONDS = 10  # after which a lock counts as left behind by a process that died
	const REFUSED_SECONDS = 30 * 86400  # for which a token that the server refuses is kept

	var player_name: String  # registered when first needed, unless `guest` is true
	var guest := false
	var player  # {id, name, token} once registered
	var attempts := 4  # tries for each upload or read
	var backoff := 0.5  # seconds before the second try; it doubles
	var max_wait := 30.0  # a longer Retry-After leaves the run in the queue
	var timeout := 30  # seconds for one request
	var flush_every := 15.0  # seconds between the tries that the queue makes by itself; with 0 it makes none
	var device := ""  # names this device in the player's list
	var _url: String
	var _folder: String
	var _registering := false
	var _unsaved := {}  # what the disk refused
	var _holders := {}  # who took each ticket
	var _uploads := 0
	var _sign_ins := 0  # goes up to end the wait for a browser
	var _flush_at_msec := INF

	func _init(url: String, name_to_use := "", folder := "user://runjudge"):
		pause_mode = PAUSE_MODE_PROCESS
		_url = url.rstrip("/")
		player_name = name_to_use
		_folder = folder
		player = _stored_player()
		_flush_in(SOON)

	func _process(_delta):
		if OS.get_ticks_msec() >= _flush_at_msec and flush_every > 0 and _uploads == 0:
			_flush_at_msec = INF
			_flush(1)

	# One try at any route.
	func request(method: int, path: String, body = null, signed := true):
		return _ask(method, path, body, player.token if signed and player else "")

	# Registers once and keeps the token; later calls give the same player, if the server still
	# knows them. A guest's runs come along.
	func register(name_to_use := ""):
		var wanted := name_to_use if name_to_use else player_name
		if _current():
			yield(_check(player), "completed")
		if not _current() and not guest and wanted != player_name:
			_amend([player_name], false, {"name": wanted})
		return yield(_enrol(wanted), "completed")

	# Plays as the owner of a token that came from elsewhere.
	func use_token(token: String):
		token = token.strip_edges()
		var reply = yield(_ask(HTTPClient.METHOD_GET, "/v1/players/me", null, token), "completed")
		return yield(_adopt(reply, token), "completed")

	# The reply's body has a `code`, for link() on another device.
	func link_code():
		return _signed(HTTPClient.METHOD_POST, "/v1/players/me/link-codes", {}, _current())

	# The reply's body has a `recovery`, for recover(). It replaces the earlier one.
	func recovery_code():
		return _signed(HTTPClient.METHOD_POST, "/v1/players/me/recovery", {}, _current())

	func link(code: String):
		return sign_in_with({"code": code})

	func recover(recovery: String):
		return sign_in_with({"recovery": recovery})

	# Signs in through a browser, and waits for it. Connect sign_in_began first.
	func sign_in(provider: String):
		return sign_in_with({"provider": provider})

	# The ticket is from GetAuthTicketForWebApi("runjudge"), in hex.
	func sign_in_with_steam(steam_ticket: String):
		return sign_in_with({"provider": "steam", "ticket": steam_ticket})

	# Takes any body of POST /v1/sign-ins. Where there is a player, a provider is added to them.
	func sign_in_with(how: Dictionary):
		cancel_sign_in()
		var turn := _sign_ins
		var body := _merged({"name": player_name, "device": device}, how)
		if how.has("provider"):
			var doubt = yield(_revive(), "completed")
			if doubt:
				return doubt
		var adder = _current() if how.has("provider") and not guest else null
		var reply
		if adder:
			reply = yield(_signed(HTTPClient.METHOD_POST, "/v1/players/me/identities", body, adder), "completed")
		if not adder or (reply.status == 401 and not player):
			adder = null
			reply = yield(_ask(HTTPClient.METHOD_POST, "/v1/sign-ins", body), "completed")
		if reply.status == 202 and reply.body.has("wait"):
			emit_signal("sign_in_began", reply.body.url, reply.body.check)
			reply = yield(_await_browser(reply, turn), "completed")
		return yield(_adopt(reply, adder.token if adder else reply.body.get("token", "")), "completed")

	# Ends the wait of sign_in(), which then gives the code `cancelled`.
	func cancel_sign_in() -> void:
		_sign_ins += 1

	# Forgets the player and the name at once. The reply says whether the server ended the token.
	func sign_out():
		var leaving = _current()
		cancel_sign_in()
		_leave()
		if not leaving:
			return _next_frame(_reply(200, {}))
		_forget(leaving)
		return _ask(HTTPClient.METHOD_DELETE, "/v1/players/me/tokens/current", null, leaving.token)

	# Erases the player on the server, and then here, with their runs that wait.
	func erase():
		var leaving = _current()
		var reply = yield(_signed(HTTPClient.METHOD_DELETE, "/v1/players/me", null, leaving), "completed")
		if leaving and reply.status == 204:
			_leave()
			_forget(leaving)
			for key in _keys("run-") + _keys("guest-"):
				if _load(key).get("player") == leaving.id:
					_remove(key)
		return reply

	# Gives the player what was played here under a guest's name.
	func bring(guest_name: String):
		if not _current():
			return _next_frame(_problem("signed_out", "Nobody is signed in."))
		_claim([guest_name])
		return _bring_claimed(player)

	# One try, so that play can start: null means play without.
	func ticket(board: String):
		var reply = yield(_take_ticket(board), "completed")
		if reply.status == 401:
			reply = yield(_take_ticket(board), "completed")
		return reply.body if reply.ok else null

	# Call after each frame, and do not wait for it. A seal is never sent twice: a late one would
	# say that the game ran slowly.
	func seal(recorder):
		var due = recorder.take_seal()
		if due:
			return request(HTTPClient.METHOD_POST, "/v1/tickets/%s/seals" % recorder.ticket.id, due, false)

	# Saves the run, then sends it.
	func submit(board: String, replay: Dictionary):
		var run := {"board": board, "guest": "", "player": "", "name": "", "replay": replay}
		if _holders.has(replay.get("ticket")):
			run.player = _holders[replay.ticket]
		elif _guest_name():
			run.guest = player_name
		elif _current():
			run.player = player.id
		else:
			run.name = player_name
		var key := "run-%d-%s" % [OS.get_system_time_msecs(), to_json(run).sha256_text().left(16)]
		_save(key, run)
		return _send(key, run, attempts)

	# The keys of the runs that wait, oldest first, less those that wait for another player.
	func queued() -> Array:
		var keys := []
		for key in _keys("run-"):
			if _is_ours(_load(key)):
				keys.append(key)
		return keys

	# Sends the runs that wait now, and gives their replies.
	func flush():
		return _flush(attempts)

	# The query may hold limit, cursor, period and players.
	func entries(board: String, query := {}):
		return _read(_board_path(board) + "/entries?" + HTTPClient.new().query_string_from_dict(query))

	# The page with the registered player in its middle.
	func around_me(board: String, limit := 9):
		return entries(board, {"around": "me", "limit": limit})

	# The reply's body is a replay, for Playback.
	func download(run: String):
		return _read("/v1/runs/%s/replay?encoding=rle" % run.percent_encode())

	# ---- Requests ----

	func _ask(method: int, path: String, body = null, token := ""):
		var http := HTTPRequest.new()
		http.timeout = timeout
		http.download_chunk_size = 65536
		http.max_redirects = 0
		add_child(http)
		var headers := ["Authorization: Bearer " + token] if token else []
		var answer := [HTTPRequest.RESULT_CANT_CONNECT]
		if http.request(_url + path, headers, true, method, "" if body == null else to_json(body)) == OK:
			answer = yield(http, "request_completed")
		else:
			yield(get_tree(), "idle_frame")
		http.queue_free()
		if answer[0] != HTTPRequest.RESULT_SUCCESS:
			return _problem("offline", "No answer from the server (HTTPRequest result %d)." % answer[0])
		var creates: bool = method == HTTPClient.METHOD_POST and path.get_file() in ["players", "tickets", "runs"]
		return _read_reply(answer[1], answer[2], answer[3], creates)

	func _read(path: String):
		return _retry(attempts, "_signed", [HTTPClient.METHOD_GET, path, null, null if guest else _current()])

	# A caller can yield only on a function that has yielded.
	func _next_frame(result):
		yield(get_tree(), "idle_frame")
		return result

	func _merged(value: Dictionary, fields: Dictionary) -> Dictionary:
		value = value.duplicate()
		for field in fields:
			value[field] = fields[field]
		return value

	func _guest_name() -> String:
		return player_name if guest else ""

	func _board_path(board: String) -> String:
		return "/v1/boards/" + board.percent_encode()

	func _reply(status: int, body: Dictionary) -> Dictionary:
		var ok := status >= 200 and status < 300
		return {
			"ok": ok, "status": status, "body": body, "retry_after": 0, "queued": false,
			"code": "" if ok else body.code, "detail": "" if ok else body.detail,
		}

	func _problem(code: String, detail: String) -> Dictionary:
		return _reply(0, {"code": code, "detail": detail})

	# A proxy's own JSON must not pass for a token or a verdict.
	func _read_reply(status: int, headers: PoolStringArray, bytes: PoolByteArray, creates: bool) -> Dictionary:
		var body = {} if status == 204 else Json.parse(bytes.get_string_from_utf8())
		var reply := _problem("bad_reply", "The answer (HTTP %d) is not from a runjudge server." % status)
		var needed := ["code", "detail"] if status >= 300 else ["id"] if creates else []
		if body is Dictionary and body.has_all(needed):
			reply = _reply(status, body)
		reply.status = status
		for header in headers:
			if header.matchn("retry-after:*"):
				var seconds: String = header.right(12).strip_edges()
				reply.retry_after = int(seconds) if seconds.is_valid_integer() else 0
		return reply

	# Might the same request work in a moment?
	func _is_transient(reply: Dictionary) -> bool:
		return reply.code in ["offline", "bad_reply"] or reply.status in [408, 429, 502, 503, 504]

	# Has the server taken the run, or refused it for good?
	func _is_settled(reply: Dictionary) -> bool:
		var mendable: bool = reply.code in ["bad_reply", "name_taken", "sign_in_required", "unknown_version"]
		return reply.ok or (reply.status in [400, 403, 409, 413, 422] and not mendable)

	# In real time, whatever Engine.time_scale is.
	func _sleep(seconds: float):
		var wake := OS.get_ticks_msec() + seconds * 1000
		yield(get_tree(), "idle_frame")
		while OS.get_ticks_msec() < wake:
			yield(get_tree(), "idle_frame")

	func _retry(most_tries: int, method: String, arguments: Array):
		var tries := 0
		while true:
			var reply = yield(callv(method, arguments), "completed")
			# The clock gives the jitter: randf() would disturb the game's own random numbers.
			var jitter := 1.0 + OS.get_ticks_usec() % 1000 / 1000.0
			var wait: float = reply.retry_after if reply.retry_after else backoff * pow(2, tries) * jitter
			tries += 1
			if not _is_transient(reply) or tries >= most_tries or wait > max_wait:
				return reply
			yield(_sleep(wait), "completed")

	# ---- The player ----

	func _stored_player():
		var stored := _load("player")
		return stored if stored.has_all(["id", "name", "token"]) else null

	# A client keeps its player. Having none, it takes one that another process has saved since.
	func _current():
		if not player:
			player = _stored_player()
			if player:
				emit_signal("player_changed", player)
		return player

	func _signed(method: int, path: String, body, signer):
		var reply = yield(_ask(method, path, body, signer.token if signer else ""), "completed")
		if reply.status == 401 and signer:
			yield(_check(signer), "completed")
		return reply

	# Sets aside a token that the server says is nobody's, and follows a rename.
	func _check(known: Dictionary):
		var reply = yield(_ask(HTTPClient.METHOD_GET, "/v1/players/me", null, known.token), "completed")
		if reply.code == "unauthorized":
			_save(_refused_key(known.id), _merged(known, {"since": OS.get_unix_time()}))
			_forget(known)
			yield(_revive(), "completed")
		elif reply.ok and reply.body.has("name") and reply.body.name != known.get("name"):
			known.name = reply.body.name
			var _saved := _replace(known.token, known)

	func _refused_key(player_id: String) -> String:
		return "refused-" + player_id.sha256_text().left(16)

	# A server on the wrong database refuses good tokens. So a client with no player tries those
	# that were set aside. Gives a reply only if it leaves one of them in doubt.
	func _revive():
		yield(get_tree(), "idle_frame")
		for key in _keys("refused-"):
			var refused := _load(key)
			if _current() or not refused.has_all(["id", "token"]):
				continue
			var reply = yield(_ask(HTTPClient.METHOD_GET, "/v1/players/me", null, refused.token), "completed")
			if reply.code == "unauthorized" and OS.get_unix_time() - refused.get("since", 0) > REFUSED_SECONDS:
				_remove(key)
			if _current() or not _load(key) or reply.code in ["unauthorized", "banned"]:
				continue
			if not reply.ok:
				return reply
			var back := {"id": refused.id, "name": reply.body.get("name"), "token": refused.token}
			if not reply.body.has_all(["id", "name"]) or not _replace("", back):
				continue
			player = back
			_remove(key)
			# Whoever had their name here meanwhile stood in for them.
			for other in _keys("refused-"):
				if _load(other).get("name") == player.name:
					_inherit(_load(other).id)
			_amend([player_name], false, {"player": player.id})
			_flush_in(SOON)
			emit_signal("player_changed", player)
		return null

	# Gives the player the runs, proofs and tickets of another id.
	func _inherit(former: String) -> void:
		for key in _keys("run-") + _keys("guest-"):
			var kept := _load(key)
			if kept.get("player") == former:
				_save(key, _merged(kept, {"player": player.id}))
		for ticket_id in _holders:
			if _holders[ticket_id] == former:
				_holders[ticket_id] = player.id

	func _forget(leaving: Dictionary) -> void:
		var _removed := _replace(leaving.token, {})
		if player and player.token == leaving.token:
			player = null
			emit_signal("player_changed", null)

	# Leaves nothing by which a player could come back unasked.
	func _leave() -> void:
		player_name = ""
		for key in _keys("refused-"):
			_remove(key)

	# The only way in which the saved player changes. False if their token is not the one expected,
	# which is "" for nobody and null for anybody.
	func _replace(expected, next: Dictionary) -> bool:
		var held := _lock()
		var before = _stored_player()
		var as_expected: bool = expected == null or expected == (before.token if before else "")
		if as_expected and before and before.id != next.get("id", ""):
			# Runs that name nobody, as those of 1.0.0, are this player's and not the next one's.
			_amend([""], false, {"player": before.id})
			_remove("player")
		if as_expected and next:
			_save("player", next)
		_remove(held)
		return as_expected

	# The player, who is registered if there is none.
	func _enrol(wanted: String):
		if _registering:
			return yield(self, "_registered")
		if _current() or not wanted:
			var known := _reply(200, player) if player else _problem("no_name", "No name is set.")
			return yield(_next_frame(known), "completed")
		_registering = true
		var reply = yield(_create(wanted), "completed")
		_registering = false
		emit_signal("_registered", reply)
		return reply

	func _create(wanted: String):
		var former := player_name
		if not guest:
			player_name = wanted
		var doubt = yield(_revive(), "completed")
		if doubt or player:
			return doubt if doubt else _reply(200, player)
		var reply = yield(_ask(HTTPClient.METHOD_POST, "/v1/players", {"name": wanted, "device": device}), "completed")
		var token: String = reply.body.get("token", "")
		var fresh := {"id": reply.body.get("id"), "name": reply.body.get("name"), "token": token}
		var saved: bool = token != "" and not player and _replace("", fresh)
		var first = null if saved else _current()
		if first:
			# Another process was quicker. Its player stays, and this one gives the name back.
			if token:
				yield(_ask(HTTPClient.METHOD_DELETE, "/v1/players/me", null, token), "completed")
			_amend([wanted], false, {"player": first.id})
			return _reply(200, first)
		if reply.code == "name_taken":
			_amend([wanted], false, {"name": ""})  # they go out under whatever name is picked next
		elif reply.ok:
			player_name = wanted
		return yield(_adopt(reply, token, former, saved), "completed")

	# Makes a reply's player this device's, with what they played here before.
	func _adopt(reply: Dictionary, token: String, former_name := "", saved := false):
		if reply.ok and not (token and reply.body.has_all(["id", "name"])):
			reply = _problem("bad_reply", "The answer is not from a runjudge server.")
		if not reply.ok:
			return yield(_next_frame(reply), "completed")
		player = {"id": reply.body.id, "name": reply.body.name, "token": token}
		if not saved:
			saved = _replace(null, player)
		_remove(_refused_key(player.id))
		for former in reply.body.get("merged", []):
			_inherit(former)
		guest = false
		_claim(["", former_name, player_name, player.name])
		yield(_bring_claimed(player), "completed")
		emit_signal("player_changed", player)
		reply.body.token = token
		return reply

	func _await_browser(reply: Dictionary, turn: int):
		var begun: Dictionary = reply.body
		var deadline := OS.get_ticks_msec() + SIGN_IN_SECONDS * 1000
		while reply.status == 202 or (_is_transient(reply) and OS.get_ticks_msec() < deadline):
			yield(_sleep(max(begun.interval, reply.retry_after)), "completed")
			if turn == _sign_ins:
				reply = yield(_ask(HTTPClient.METHOD_POST, "/v1/sign-ins", {"wait": begun.wait}), "completed")
			if turn != _sign_ins:
				return _problem("cancelled", "The sign-in was cancelled.")
		return reply

	func _take_ticket(board: String):
		var path := _board_path(board) + "/tickets"
		if _guest_name():
			var body := {"guest": player_name, "proof": _proof_of(player_name)}
			return yield(_ask(HTTPClient.METHOD_POST, path, body), "completed")
		var named = yield(_enrol(player_name), "completed")
		if not named.ok:
			return named
		var reply = yield(_signed(HTTPClient.METHOD_POST, path, {}, named.body), "completed")
		if reply.ok:
			_holders[reply.body.id] = named.body.id
		return reply

	# ---- Guests ----

	# Each proof has a file of its own, so two processes that make one at once lose neither.
	func _proofs_claimed_by(player_id: String) -> Array:
		var found := []
		for key in _keys("guest-"):
			var kept := _load(key)
			if kept.has_all(["name", "proof"]) and kept.get("player", "") == player_id:
				found.append(kept)
		return found

	func _save_proof(proof: String, guest_name: String, player_id: String) -> void:
		_save("guest-" + proof, {"name": guest_name, "proof": proof, "player": player_id})

	func _proof_of(guest_name: String) -> String:
		for kept in _proofs_claimed_by(""):
			if kept.name == guest_name:
				return kept.proof
		var proof := Crypto.new().generate_random_bytes(16).hex_encode()
		_save_proof(proof, guest_name, "")
		return proof

	# Marks the runs and proofs of these names as the player's.
	func _claim(names: Array) -> void:
		for kept in _proofs_claimed_by(""):
			if kept.name in names:
				_save_proof(kept.proof, kept.name, player.id)
		_amend(names, true, {"guest": "", "player": player.id})
		_amend(names, false, {"player": player.id})
		_flush_in(SOON)

	func _bring_claimed(claimant: Dictionary):
		var reply = yield(_next_frame(_reply(200, {})), "completed")
		for kept in _proofs_claimed_by(claimant.id):
			var body := {"proof": kept.proof}
			reply = yield(_signed(HTTPClient.METHOD_POST, "/v1/players/me/guest-runs", body, claimant), "completed")
			if _is_transient(reply):
				_flush_in(flush_every)
			if not reply.ok:
				break
			if reply.body.has("brought"):
				_remove("guest-" + kept.proof)
		return reply

	# ---- The queue ----

	# A run is {board, replay} with a `guest` name, a `player` id, or the `name` that is yet to be
	# registered. Those of 1.0.0 have only the first. This changes those of some guests, or those
	# that wait for some names. A run that is a player's stays theirs.
	func _amend(names: Array, of_guests: bool, fields: Dictionary) -> void:
		for key in _keys("run-"):
			var run := _load(key)
			if not run.has("replay") or run.get("player") or of_guests == (run.guest == ""):
				continue
			if run.get("guest" if of_guests else "name", "") in names:
				_save(key, _merged(run, fields))

	# May the run go out now?
	func _is_ours(run: Dictionary) -> bool:
		var playing = _current()
		if run.get("player"):
			return playing != null and run.player == playing.id
		var ours: String = playing.name if playing and not _guest_name() else player_name
		return ours == "" or run.get("name", "") in ["", ours]

	func _flush_in(seconds: float) -> void:
		_flush_at_msec = OS.get_ticks_msec() + seconds * 1000

	func _flush(most_tries: int):
		var replies := []
		if yield(_revive(), "completed"):
			_flush_in(flush_every)
		for key in _keys("run-"):
			var run := _load(key)
			if run.has("replay") and _is_ours(run):
				replies.append(yield(_send(key, run, most_tries), "completed"))
				if _is_transient(replies.back()):
					return replies
		if player:
			yield(_bring_claimed(player), "completed")
		for note in _keys("pending-"):
			var pending := _load(note)
			if pending:
				yield(_ask_for_verdict(note, pending), "completed")
		return replies

	# One try. A sign-in may claim the run at any wait, so it is read again after each.
	func _upload(key: String, run: Dictionary):
		run = _load(key, run)
		var path := _board_path(run.board) + "/runs"
		var owner_id: String = run.get("player", player.id if _current() else "")
		var guest_name: String = run.guest if run.guest or owner_id else _guest_name()
		if guest_name:
			var body := _merged(run.replay, {"guest": guest_name, "proof": _proof_of(guest_name)})
			var reply = yield(_ask(HTTPClient.METHOD_POST, path, body), "completed")
			var claimant: String = _load(key, run).get("player", "")
			if claimant:
				_save_proof(body.proof, guest_name, claimant)
			return reply
		if not owner_id:
			var named = yield(_enrol(player_name), "completed")
			if not named.ok:
				# A refused name is no verdict on the run.
				return _merged(named, {"status": named.status if _is_transient(named) else 401})
		var sender = _current()
		if not sender or not _is_ours(_load(key, run)):
			return yield(_next_frame(_problem("signed_out", "The run waits for its player to sign in.")), "completed")
		# If it got there as a guest's and the reply was lost, it must not now pass for a copy.
		var brought = yield(_bring_claimed(sender), "completed")
		if _is_transient(brought):
			return brought
		return yield(_signed(HTTPClient.METHOD_POST, path, run.replay, sender), "completed")

	func _send(key: String, run: Dictionary, most_tries: int):
		_uploads += 1
		var reply = yield(_retry(most_tries, "_upload", [key, run]), "completed")
		_uploads -= 1
		if not _is_settled(reply):
			reply.queued = true
			if reply.code == "name_taken":
				_amend([run.guest], true, {"guest": "", "player": ""})  # a guest's, too, go out under the next name
			var soon: bool = _is_transient(reply) or reply.code == "no_name"
			_flush_in(max(reply.retry_after, flush_every * (1 if soon else PATIENCE)))
			return _tell(reply, key, run.board)
		_remove(key)
		for tries in attempts:
			if not _is_pending(reply):
				break
			yield(_sleep(backoff * pow(2, tries)), "completed")
			var polled = yield(_ask(HTTPClient.METHOD_GET, "/v1/runs/" + reply.body.id), "completed")
			if polled.ok and polled.body.has("id"):
				reply = polled
		if _is_pending(reply):
			_save("pending-" + key, {"id": reply.body.id, "key": key, "board": run.board})
			_flush_in(flush_every)
		return _tell(reply, key, run.board)

	func _ask_for_verdict(note: String, pending: Dictionary):
		var reply = yield(_ask(HTTPClient.METHOD_GET, "/v1/runs/" + pending.id), "completed")
		if reply.code == "not_found" or (reply.body.has("id") and not _is_pending(reply)):
			_remove(note)
			reply = _tell(reply, pending.key, pending.board)
		else:
			_flush_in(flush_every)

	func _is_pending(reply: Dictionary) -> bool:
		return reply.ok and reply.body.get("status") == "pending"

	func _tell(reply: Dictionary, key: String, board: String) -> Dictionary:
		reply.key = key
		reply.board = board
		emit_signal("submitted", reply)
		return reply

	# ---- The folder ----

	func _path(key: String) -> String:
		return _folder.plus_file(key + ".json")

	func _keys(prefix: String) -> Array:
		var found := _unsaved.duplicate()
		var directory := Directory.new()
		if directory.open(_folder) == OK and directory.list_dir_begin(true) == OK:
			var file := directory.get_next()
			while file:
				if file.get_extension() == "json":
					found[file.get_basename()] = true
				file = directory.get_next()
		var keys := []
		for key in found:
			if key.begins_with(prefix):
				keys.append(key)
		keys.sort()
		return keys

	# A process has the lock if it writes a lock file and then finds no other. Gives the key to remove.
	func _lock() -> String:
		var own := ""
		while not own:
			own = "lock-%d-%d" % [OS.get_unix_time(), OS.get_process_id()]
			_save(own, {"held": true})
			var alone := true
			for key in _keys("lock-"):
				if abs(OS.get_unix_time() - int(key.split("-")[1])) >= LOCK_SECONDS:
					_remove(key)
				elif key != own:
					alone = false
			if not alone:
				_remove(own)
				own = ""
				OS.delay_msec(OS.get_ticks_usec() % 20)
		return own

	# Gives `absent` where there is no file, or it is damaged.
	func _load(key: String, absent := {}) -> Dictionary:
		var value = _unsaved[key] if _unsaved.has(key) else Json.read(_path(key))
		return value if value is Dictionary else absent

	func _remove(key: String) -> void:
		var directory := Directory.new()
		var _was_unsaved := _unsaved.erase(key)
		if directory.file_exists(_path(key)) and directory.remove(_path(key)) != OK:
			push_warning("runjudge: cannot remove " + _path(key))

	func _save(key: String, value: Dictionary) -> void:
		var directory := Directory.new()
		var file := File.new()
		var draft := "%s.%d.new" % [_path(key), OS.get_process_id()]
		if directory.make_dir_recursive(_folder) == OK and file.open(draft, File.WRITE) == OK:
			file.store_string(to_json(value))
			file.close()
			# File reports no failed write, so read it back.
			if Json.read(draft) and directory.rename(draft, _path(key)) == OK:
				var _was_unsaved := _unsaved.erase(key)
				return
		push_warning("runjudge: %s is kept in memory only: cannot write in %s" % [key, _folder])
		_unsaved[key] = value


# A 16-digit hash of a game's state, given as text.
static func hash_text(text: String) -> String:
	return text.sha256_text().left(16)


# The job that --job=FILE names on the command line, or null.
static func read_job():
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--job="):
			return Json.read(argument.trim_prefix("--job="))
	return null


# The verifier's side: plays a job on rules.new(setup) and returns the line to print. The game has
# step(lanes), which returns playing, won, lost or illegal, and score(). It may have state_hash(),
# stats(), and picture(), which returns an Image for clips.
static func verify(job: Dictionary, rules: Script) -> String:
	var playback := Playback.new(job)
	var game = rules.new(playback)
	var hash_every: int = job.get("hash_every", 0) if game.has_method("state_hash") else 0
	var clip = job.get("clip")
	var result := {"outcome": "playing", "hashes": []}
	while result.outcome == "playing" and playback.frame < playback.frames:
		var frame := playback.frame
		result.outcome = str(game.step(playback.next()))
		# After a script error Godot returns null and carries on, which would pass for a lower score.
		if not result.outcome in ["playing", "won", "lost", "illegal"]:
			return "frame %d: step() gave %s, not an outcome" % [frame, result.outcome]
		if result.outcome == "illegal":
			return "RESULT " + to_json({"illegal": "frame %d breaks the rules" % frame})
		if hash_every > 0 and playback.frame % hash_every == 0:
			result.hashes.append(str(game.state_hash()))
		if clip and frame >= clip.from and frame < clip.to:
			game.picture().save_png(clip.dir.plus_file("%04d.png" % (frame - clip.from)))
	result.score = game.score()
	result.frames = playback.frame
	result.stats = game.stats() if game.has_method("stats") else {}
	if job.get("state") and game.has_method("state"):
		result.state = game.state()
	return "RESULT " + to_json(result)
