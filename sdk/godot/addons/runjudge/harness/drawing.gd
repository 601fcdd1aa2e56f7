extends RefCounted
## Stands in for the RenderingServer's two signals, in the scripts that redirect.gd has been through.
## The server draws nothing and a slow machine not every tick, so during a run they follow the ticks.

signal frame_pre_draw
signal frame_post_draw

var follows_ticks := false


func _init() -> void:
	RenderingServer.frame_pre_draw.connect(_pass_on.bind(frame_pre_draw))
	RenderingServer.frame_post_draw.connect(_pass_on.bind(frame_post_draw))


func tick() -> void:
	frame_pre_draw.emit()
	frame_post_draw.emit()


func _pass_on(own: Signal) -> void:
	if not follows_ticks:
		own.emit()
