extends Node
## Keeps the window's focus, and the system's mouse as it comes and goes, from the game during a run.
##
## The engine would tell the game of both, and let go of what the mouse holds or hovers over. It also
## releases every key when the window loses the focus, or is moved on Windows and macOS. That cannot
## be prevented, so the run's lanes must follow it.

## The window will not hear of the release of what is held.
signal lost
## The engine has released every key and action since the coming tick got its lanes.
signal engine_released

# An axis that no gamepad has. It stays tilted until the engine releases everything.
const TELLTALE_DEVICE := 997
const TELLTALE_AXIS := JOY_AXIS_MAX - 1
# From each of the window's events to the notification and the signal that the engine makes of it.
const WITHHELD := {
	DisplayServer.WINDOW_EVENT_MOUSE_ENTER: [NOTIFICATION_WM_MOUSE_ENTER, &""],
	DisplayServer.WINDOW_EVENT_MOUSE_EXIT: [NOTIFICATION_WM_MOUSE_EXIT, &""],
	DisplayServer.WINDOW_EVENT_FOCUS_IN: [NOTIFICATION_WM_WINDOW_FOCUS_IN, &"focus_entered"],
	DisplayServer.WINDOW_EVENT_FOCUS_OUT: [NOTIFICATION_WM_WINDOW_FOCUS_OUT, &"focus_exited"],
}
const ALWAYS_TOLD := {
	DisplayServer.WINDOW_EVENT_CLOSE_REQUEST: [NOTIFICATION_WM_CLOSE_REQUEST, &"close_requested"],
	DisplayServer.WINDOW_EVENT_GO_BACK_REQUEST: [NOTIFICATION_WM_GO_BACK_REQUEST, &"go_back_requested"],
	DisplayServer.WINDOW_EVENT_DPI_CHANGE: [NOTIFICATION_WM_DPI_CHANGE, &"dpi_changed"],
	DisplayServer.WINDOW_EVENT_TITLEBAR_CHANGE: [0, &"titlebar_changed"],
}

var _withholds := false
var _had_focus := false  # as of the last tick
var _application_left := false  # since the last tick

@onready var _root := get_tree().root


func _ready() -> void:
	get_tree().physics_frame.connect(_look_for_release)


func _process(_delta: float) -> void:
	_had_focus = DisplayServer.window_is_focused()
	_application_left = false


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_OUT:
		_application_left = true


## The engine does not give its callback back, so after the first run this stands in for it.
func withhold() -> void:
	_withholds = true
	_root.gui_embed_subwindows = true  # a window of the system's would have input of its own
	DisplayServer.window_set_window_event_callback(_on_window_event)


func stop_withholding() -> void:
	_withholds = false


## Is the engine about to release everything? Windows and Wayland say so by the notification. X11 and
## macOS only stop saying that the window has the focus, which under Wayland means the mouse.
func is_leaving() -> bool:
	var window_left := _had_focus and not DisplayServer.window_is_focused()
	return _application_left or window_left and DisplayServer.get_name() != "Wayland"


## The event for the Input singleton after which [signal engine_released] can be told, or none.
func telltale() -> Array[InputEvent]:
	if _is_tilted():
		return []
	var tilt := InputEventJoypadMotion.new()
	tilt.device = TELLTALE_DEVICE
	tilt.axis = TELLTALE_AXIS as JoyAxis
	tilt.axis_value = 1.0
	return [tilt]


## Ends every hover, whether or not the viewport thought that it had the mouse.
static func send_mouse_away(viewport: Viewport) -> void:
	viewport.notification(NOTIFICATION_VP_MOUSE_ENTER)
	viewport.notify_mouse_exited()


func _is_tilted() -> bool:
	return Input.get_joy_axis(TELLTALE_DEVICE, TELLTALE_AXIS as JoyAxis) != 0.0


func _look_for_release() -> void:
	if _withholds and not _is_tilted():
		engine_released.emit()


func _on_window_event(event: int) -> void:
	if event == DisplayServer.WINDOW_EVENT_FOCUS_OUT:
		lost.emit()
	var told: Array = ALWAYS_TOLD.get(event, [] if _withholds else WITHHELD.get(event, []))
	if told.is_empty():
		return
	if event == DisplayServer.WINDOW_EVENT_MOUSE_EXIT:
		send_mouse_away(_root)
	if told[0]:
		_root.propagate_notification(told[0])
	if told[1]:
		_root.emit_signal(told[1])
