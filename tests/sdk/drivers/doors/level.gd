# Says on which tick it sees each thing, so that two plays can be compared line by line.
extends Node2D

var tick := 0
var steps := 0
var lines := 0
var pictures := 0
var eye := VisibleOnScreenNotifier2D.new()
var body := RigidBody2D.new()
var target := Area2D.new()
var was := {}


func say(words: String):
	print("SAW %d %s" % [tick, words])
	lines += 1
	Runjudge.score(lines)


func note(what: String, value):
	if was.get(what) != value:
		say("%s %s" % [what, value])
	was[what] = value


func _ready():
	say("level %d, chance %d, view %s" % [Runjudge.start.level, randi(), get_viewport_rect().size])
	var button := Button.new()
	button.position = Vector2(100, 80)
	button.size = Vector2(40, 30)
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(say.bind("clicked"))
	add_child(button)

	target.position = Vector2(30, 95)
	target.add_child(CollisionShape2D.new())
	target.get_child(0).shape = CircleShape2D.new()
	target.input_event.connect(_on_target_input)
	target.mouse_entered.connect(say.bind("hovered"))
	target.mouse_exited.connect(say.bind("left alone"))
	add_child(target)

	var ground := NavigationRegion2D.new()
	ground.navigation_polygon = NavigationPolygon.new()
	ground.navigation_polygon.vertices = [Vector2(0, 0), Vector2(99, 0), Vector2(0, 99)]
	ground.navigation_polygon.add_polygon([0, 1, 2])
	add_child(ground)

	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	eye.screen_entered.connect(say.bind("entered"))
	eye.screen_exited.connect(func(): say("exited at %s" % body.position))
	body.add_child(shape)
	body.add_child(eye)
	add_child(body)

	create_tween().tween_interval(0.1).finished.connect(say.bind("tween"))
	get_tree().create_timer(0.2).timeout.connect(func(): say("timer, chance %d" % randi()))
	if not Runjudge.is_replaying():
		Runjudge.run_ended.connect(watch_from_the_menu.unbind(2))
	RenderingServer.frame_post_draw.connect(_on_drawn)


func _on_drawn():
	pictures += 1
	note("pictures ahead", pictures - tick)


func _on_target_input(_viewport, event, _shape):
	if event.is_pressed():
		say("picked")
		Input.set_mouse_mode(Input.MOUSE_MODE_HIDDEN)


func watch_from_the_menu():
	print("WATCHING")
	scene_file_path = "res://menu.tscn"  # watching goes back to the scene that it began in
	Runjudge.watch_replay(Runjudge.last_replay)


func _physics_process(delta):
	tick += 1
	note("physics step", delta)
	note("jump held", Input.is_action_pressed("jump"))
	target.position.x = 70 if Input.is_key_pressed(KEY_Q) else 30
	note("aim held", Input.is_action_pressed("aim"))
	note("stick", snappedf(Input.get_axis("left", "right"), 0.01))
	note("Q held", Input.is_key_pressed(KEY_Q))
	note("unlisted key held", Input.is_key_pressed("z".to_upper().unicode_at(0)))
	note("mouse", get_global_mouse_position())
	note("mouse mode", Input.mouse_mode)
	note("way", NavigationServer2D.map_get_iteration_id(get_world_2d().navigation_map))
	if Input.is_action_just_pressed("jump"):
		say("jump in physics")


func _process(delta):
	steps += 1
	note("process step", delta)
	note("steps behind", tick - steps)
	if Input.is_action_just_pressed("jump"):
		say("jump in process")
	if not Runjudge.is_replaying() and tick == 10:
		OS.delay_msec(300)  # a slow machine
	# Xvfb has no gamepad. This enters where a gamepad's event would.
	if not Runjudge.is_replaying() and tick == 20:
		var tilt := InputEventJoypadMotion.new()
		tilt.axis_value = -0.6
		Input.parse_input_event(tilt)
	if not Runjudge.is_replaying() and tick in [30, 32]:
		var finger := InputEventScreenTouch.new()
		finger.position = Vector2(220, 180)
		finger.pressed = tick == 30
		Input.parse_input_event(finger)


func _unhandled_input(event):
	if event.is_action_pressed("jump"):
		say("jump event")
	if event.is_action_pressed("aim"):
		say("aim at %s" % event.position)
	if event is InputEventKey and event.keycode == KEY_E and event.pressed:
		say("finished")
		Runjudge.stat("ticks", tick)
		Runjudge.finish("won")
