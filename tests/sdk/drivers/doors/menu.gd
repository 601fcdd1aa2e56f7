# Starts a run by a call. The add-on comes back here after the level has had it watched.
extends Node


func _ready():
	if Runjudge.last_replay:
		print("BACK ", InputMap.action_get_events("jump")[0].as_text())
		get_tree().quit()
	else:
		print("PROCESS ", OS.get_process_id())
		Runjudge.start_run({"level": 3})
