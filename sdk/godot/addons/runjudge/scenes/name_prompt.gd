extends VBoxContainer
## Asks for a name and registers it, or signs in a player who has one. Then it hides itself.

const AddOn := preload("../runjudge.gd")

## Offline, the name is taken on trust and registered later.
signal named(player_name: String)

const CHOSEN := "chosen-name"

@onready var _client: AddOn.Client = (get_node("/root/Runjudge") as AddOn).client
@onready var _field: LineEdit = $Field
@onready var _confirm: Button = $Confirm
@onready var _returning: Button = $Returning
@onready var _code: LineEdit = $Code
@onready var _status: Label = $Status


func _ready() -> void:
	_field.text_submitted.connect(_register.unbind(1))
	_confirm.pressed.connect(_register)
	_returning.pressed.connect(_offer_sign_ins)
	_code.text_submitted.connect(_link)
	visible = _client.player.is_empty() and not _client.guest
	if visible:
		ask()


func ask() -> void:
	var suggestion := "Player %d" % RandomNumberGenerator.new().randi_range(10000, 99999)
	show()
	_field.text = _client.store.read(CHOSEN).get("name", suggestion)
	_field.grab_focus()
	_field.select_all()


func _register() -> void:
	var wanted := _field.text.strip_edges()
	if _confirm.disabled or wanted.is_empty():
		return
	_confirm.disabled = true
	_status.text = "Asking the server..."
	# Runs that wait under a name chosen offline follow the player to this one.
	_client.player_name = _client.store.read(CHOSEN).get("name", _client.player_name)
	var reply := await _client.register(wanted)
	_confirm.disabled = false
	_status.text = reply.detail
	if not reply.ok and not reply.is_transient():
		_field.grab_focus()
		return
	if not reply.ok:
		_client.store.write(CHOSEN, {"name": wanted})
	_client.cancel_sign_in()
	hide()
	named.emit(wanted)


func _offer_sign_ins() -> void:
	_returning.hide()
	_code.show()
	_code.grab_focus()
	var reply := await _client.request(HTTPClient.METHOD_GET, "/v1/providers")
	for provider: Dictionary in reply.body.get("providers", []):
		if provider.browser:
			var button := Button.new()
			button.text = "Sign in with %s" % provider.title
			button.pressed.connect(_sign_in.bind(provider.id))
			_code.add_sibling(button)


func _link(code: String) -> void:
	_welcome(await _client.link(code))


func _sign_in(provider: String) -> void:
	if not _client.sign_in_began.is_connected(_open_browser):
		_client.sign_in_began.connect(_open_browser, CONNECT_ONE_SHOT)
	_welcome(await _client.sign_in(provider))


func _open_browser(url: String, check: String) -> void:
	_status.text = "Go on in your browser, which should show %s." % check
	OS.shell_open(url)


func _welcome(reply: AddOn.Reply) -> void:
	_status.text = reply.detail
	if reply.ok and visible:
		hide()
		named.emit(reply.body.name)
