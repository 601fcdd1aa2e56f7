extends "connection.gd"
## The part of the client that knows who is playing: registering, signing in and signing out.

const Proofs := preload("proofs.gd")
const Queue := preload("queue.gd")
const Store := preload("store.gd")

signal registered(reply: Reply)
## Empty when there is no player any more.
signal player_changed(player: Dictionary)
## Open the URL, as with [method OS.shell_open], and show the check.
signal sign_in_began(url: String, check: String)

## Seconds from a start or a sign-in until the queue is looked at.
const SOON := 1.0
## Seconds that a sign-in in a browser lasts.
const SIGN_IN_SECONDS := 600
## Begins the keys of the players whose tokens the server has refused.
const REFUSED := "refused-"
## Seconds for which such a token is kept.
const REFUSED_SECONDS := 30 * 86400

## It is registered when first needed, unless [member guest] is true.
var player_name: String
var guest := false
## {id, name, token} once registered.
var player: Dictionary
## Names this device in the player's list.
var device := ""
## Seconds between the tries that the queue makes by itself. With 0 it makes none.
var flush_every := 15.0
var store: Store

var _queue: Queue
var _proofs: Proofs
# Who took each ticket.
var _holders := {}
var _registering := false
# Goes up to end the wait for a browser.
var _sign_ins := 0
var _flush_at_msec := INF


## Registers once and keeps the token. Later calls give the same player, if the server still knows
## them. A guest's runs come along.
func register(name_to_use := "") -> Reply:
	var wanted := name_to_use if name_to_use else player_name
	if _current():
		await _check(player)
	if not _current() and not guest and wanted != player_name:
		_queue.amend_named(player_name, {"name": wanted})
	return await _enrol(wanted)


## Plays as the owner of a token that came from elsewhere.
func use_token(token: String) -> Reply:
	token = token.strip_edges()
	return await _adopt(await _ask(HTTPClient.METHOD_GET, "/v1/players/me", null, token), token)


## The body has a [code]code[/code], for [method link] on another device.
func link_code() -> Reply:
	return await _signed(HTTPClient.METHOD_POST, "/v1/players/me/link-codes", {}, _current())


## The body has a [code]recovery[/code], for [method recover]. It replaces the earlier one.
func recovery_code() -> Reply:
	return await _signed(HTTPClient.METHOD_POST, "/v1/players/me/recovery", {}, _current())


func link(code: String) -> Reply:
	return await sign_in_with({"code": code})


func recover(recovery: String) -> Reply:
	return await sign_in_with({"recovery": recovery})


## Signs in through a browser, and waits for it. Connect [signal sign_in_began] first.
func sign_in(provider: String) -> Reply:
	return await sign_in_with({"provider": provider})


## The ticket is from GetAuthTicketForWebApi("runjudge"), in hex.
func sign_in_with_steam(steam_ticket: String) -> Reply:
	return await sign_in_with({"provider": "steam", "ticket": steam_ticket})


## Takes any body of POST /v1/sign-ins. Where there is a player, a provider is added to them.
func sign_in_with(how: Dictionary) -> Reply:
	cancel_sign_in()
	var turn := _sign_ins
	var body := how.merged({"name": player_name, "device": device})
	if how.has("provider"):
		var doubt := await _revive()
		if doubt:
			return doubt
	var adder := _current() if how.has("provider") and not guest else {}
	var reply: Reply
	if adder:
		reply = await _signed(HTTPClient.METHOD_POST, "/v1/players/me/identities", body, adder)
	if not adder or (reply.status == 401 and not player):
		adder = {}
		reply = await _ask(HTTPClient.METHOD_POST, "/v1/sign-ins", body)
	if reply.status == 202 and reply.body.has("wait"):
		sign_in_began.emit(reply.body.url, reply.body.check)
		reply = await _await_browser(reply, turn)
	return await _adopt(reply, (adder if adder else reply.body).get("token", ""))


## Ends the wait of [method sign_in], which then gives the code [code]cancelled[/code].
func cancel_sign_in() -> void:
	_sign_ins += 1


## Forgets the player and the name at once. The reply says whether the server ended the token.
func sign_out() -> Reply:
	var leaving := _current()
	cancel_sign_in()
	_leave()
	if not leaving:
		return Reply.of(200, {})
	_forget(leaving)
	return await _ask(HTTPClient.METHOD_DELETE, "/v1/players/me/tokens/current", null, leaving.token)


## Erases the player on the server, and then here, with their runs that wait.
func erase() -> Reply:
	var leaving := _current()
	var reply := await _signed(HTTPClient.METHOD_DELETE, "/v1/players/me", null, leaving)
	if leaving and reply.status == 204:
		_leave()
		_forget(leaving)
		for key in _queue.keys() + store.keys_from(Proofs.PREFIX):
			if store.read(key).get("player") == leaving.id:
				store.remove(key)
	return reply


## Gives the player what was played here under a guest's name.
func bring(guest_name: String) -> Reply:
	if not _current():
		return Reply.problem("signed_out", "Nobody is signed in.")
	_claim([guest_name])
	return await _bring_claimed(player)


func _flush_in(seconds: float) -> void:
	_flush_at_msec = Time.get_ticks_msec() + seconds * 1000


func _stored_player() -> Dictionary:
	var stored := store.read("player")
	return stored if stored.has_all(["id", "name", "token"]) else {}


# A client keeps its player. Having none, it takes one that another process has saved since.
func _current() -> Dictionary:
	if not player:
		player = _stored_player()
		if player:
			player_changed.emit(player)
	return player


func _signed(method: HTTPClient.Method, path: String, body: Variant, signer: Dictionary) -> Reply:
	var reply := await _ask(method, path, body, signer.get("token", ""))
	if reply.status == 401 and signer:
		await _check(signer)
	return reply


# Sets aside a token that the server says is nobody's, and follows a rename.
func _check(known: Dictionary) -> void:
	var reply := await _ask(HTTPClient.METHOD_GET, "/v1/players/me", null, known.token)
	if reply.code == "unauthorized":
		store.write(_refused_key(known.id), known.merged({"since": int(Time.get_unix_time_from_system())}))
		_forget(known)
		await _revive()
	elif reply.ok and reply.body.has("name") and reply.body.name != known.get("name"):
		known.name = reply.body.name
		_replace(known.token, known)


func _refused_key(player_id: String) -> String:
	return REFUSED + player_id.sha256_text().left(16)


# A server on the wrong database refuses good tokens. So a client with no player tries those that
# were set aside. Gives a reply only if it leaves one of them in doubt.
func _revive() -> Reply:
	for key in store.keys_from(REFUSED):
		var refused := store.read(key)
		if _current() or not refused.has_all(["id", "token"]):
			continue
		var reply := await _ask(HTTPClient.METHOD_GET, "/v1/players/me", null, refused.token)
		var age: float = Time.get_unix_time_from_system() - refused.get("since", 0)
		if reply.code == "unauthorized" and age > REFUSED_SECONDS:
			store.remove(key)
		if _current() or not store.read(key) or reply.code in ["unauthorized", "banned"]:
			continue
		if not reply.ok:
			return reply
		var back := {"id": refused.id, "name": reply.body.get("name"), "token": refused.token}
		if not reply.body.has_all(["id", "name"]) or not _replace("", back):
			continue
		player = back
		store.remove(key)
		# Whoever had their name here meanwhile stood in for them.
		for other in store.keys_from(REFUSED):
			if store.read(other).get("name") == player.name:
				_inherit(store.read(other).id)
		_queue.amend_named(player_name, {"player": player.id})
		_flush_in(SOON)
		player_changed.emit(player)
	return null


# Gives the player the runs, proofs and tickets of another id.
func _inherit(former: String) -> void:
	for key in _queue.keys() + store.keys_from(Proofs.PREFIX):
		var kept := store.read(key)
		if kept.get("player") == former:
			store.write(key, kept.merged({"player": player.id}, true))
	for ticket_id: String in _holders:
		if _holders[ticket_id] == former:
			_holders[ticket_id] = player.id


func _forget(leaving: Dictionary) -> void:
	_replace(leaving.token, {})
	if player.get("token") == leaving.token:
		player = {}
		player_changed.emit(player)


# Leaves nothing by which a player could come back unasked.
func _leave() -> void:
	player_name = ""
	for key in store.keys_from(REFUSED):
		store.remove(key)


# The only way in which the saved player changes. False if their token is not the one expected,
# which is "" for nobody and null for anybody.
func _replace(expected: Variant, next: Dictionary) -> bool:
	var held := store.lock()
	var before := _stored_player()
	var as_expected: bool = expected == null or expected == before.get("token", "")
	if as_expected and before and before.id != next.get("id"):
		# Runs that name nobody, as those of 1.0.0, are this player's and not the next one's.
		_queue.amend_named("", {"player": before.id})
		store.remove("player")
	if as_expected and next:
		store.write("player", next)
	store.remove(held)
	return as_expected


# The player, who is registered if there is none.
func _enrol(wanted: String) -> Reply:
	if _registering:
		return await registered
	if _current():
		return Reply.of(200, player)
	if not wanted:
		return Reply.problem("no_name", "No name is set.")
	_registering = true
	var reply := await _create(wanted)
	_registering = false
	registered.emit(reply)
	return reply


func _create(wanted: String) -> Reply:
	var former := player_name
	if not guest:
		player_name = wanted
	var doubt := await _revive()
	if doubt or player:
		return doubt if doubt else Reply.of(200, player)
	var reply := await _ask(HTTPClient.METHOD_POST, "/v1/players", {"name": wanted, "device": device})
	var token: String = reply.body.get("token", "")
	var fresh := {"id": reply.body.get("id"), "name": reply.body.get("name"), "token": token}
	var saved := token != "" and not player and _replace("", fresh)
	var first := {} if saved else _current()
	if first:
		# Another process was quicker. Its player stays, and this one gives the name back.
		if token:
			await _ask(HTTPClient.METHOD_DELETE, "/v1/players/me", null, token)
		_queue.amend_named(wanted, {"player": first.id})
		return Reply.of(200, first)
	if reply.code == "name_taken":
		# Those runs go out under whatever name the player picks next.
		_queue.amend_named(wanted, {"name": ""})
	elif reply.ok:
		player_name = wanted
	return await _adopt(reply, token, former, saved)


# Makes a reply's player this device's, with what they played here before.
func _adopt(reply: Reply, token: String, former_name := "", saved := false) -> Reply:
	if not reply.ok:
		return reply
	if not token or not reply.body.has_all(["id", "name"]):
		return Reply.problem("bad_reply", "The answer is not a runjudge server's.")
	player = {"id": reply.body.id, "name": reply.body.name, "token": token}
	if not saved:
		_replace(null, player)
	store.remove(_refused_key(player.id))
	for former: String in reply.body.get("merged", []):
		_inherit(former)
	guest = false
	_claim(["", former_name, player_name, player.name])
	await _bring_claimed(player)
	player_changed.emit(player)
	reply.body.token = token
	return reply


func _await_browser(reply: Reply, turn: int) -> Reply:
	var begun := reply.body
	var deadline := Time.get_ticks_msec() + SIGN_IN_SECONDS * 1000
	while reply.status == 202 or (reply.is_transient() and Time.get_ticks_msec() < deadline):
		await _sleep(maxf(begun.interval, reply.retry_after))
		if turn == _sign_ins:
			reply = await _ask(HTTPClient.METHOD_POST, "/v1/sign-ins", {"wait": begun.wait})
		if turn != _sign_ins:
			return Reply.problem("cancelled", "The sign-in was cancelled.")
	return reply


func _claim(names: Array[String]) -> void:
	_proofs.claim(player.id, names)
	_queue.claim(player.id, names)
	_flush_in(SOON)


func _bring_claimed(claimant: Dictionary) -> Reply:
	var reply := Reply.of(200, {})
	for kept in _proofs.claimed_by(claimant.id):
		reply = await _signed(HTTPClient.METHOD_POST, "/v1/players/me/guest-runs", {"proof": kept.proof}, claimant)
		if reply.is_transient():
			_flush_in(flush_every)
		if not reply.ok:
			break
		if reply.body.has("brought"):
			_proofs.remove(kept.proof)
	return reply
