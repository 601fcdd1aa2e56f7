extends RefCounted
## Draws a stretch of a run for the server, as numbered pictures or as a video. The ticks before it
## are played without drawing.

const Launch := preload("launch.gd")

const FPS := 30
const VIDEO := "video.mp4"

var _root: Window
var _from: int
var _to: int
var _folder: String
var _size := Vector2i(Launch.option("width").to_int(), Launch.option("height").to_int())
var _fps := mini(FPS, Launch.tick_rate())
var _count: int
var _taken := 0
var _encoder := {}  # as OS.execute_with_pipe gives it


func _init(root: Window, from: int, to: int, folder: String) -> void:
	_root = root
	_from = from
	_to = to
	_folder = folder
	_count = ceili(float(to - from) * _fps / Launch.tick_rate())
	if Launch.option("film") == "video":
		_encoder = OS.execute_with_pipe("ffmpeg", [
			"-loglevel", "fatal", "-f", "rawvideo", "-pixel_format", "rgb24",
			"-video_size", "%dx%d" % [_size.x, _size.y], "-framerate", str(_fps), "-i", "-",
			"-c:v", "libx264", "-preset", "veryfast", "-crf", "26", "-maxrate", "2M", "-bufsize", "2M",
			"-g", str(_fps), "-pix_fmt", "yuv420p", "-threads", "1", "-movflags", "+faststart",
			folder.path_join(VIDEO),
		])


func after_frames(frames: int) -> void:
	if _taken == _count or (frames - _from) * _count < (_taken + 1) * (_to - _from):
		return
	var picture := _draw()
	if _encoder:
		(_encoder.stdio as FileAccess).store_buffer(picture.get_data())
	else:
		picture.save_png("%s/%04d.png" % [_folder, _taken])
	_taken += 1


## False if the video could not be made.
func finish() -> bool:
	if not _encoder:
		return Launch.option("film") != "video"
	(_encoder.stdio as FileAccess).close()
	while OS.is_process_running(_encoder.pid):
		OS.delay_msec(5)
	return OS.get_process_exit_code(_encoder.pid) == 0


func _draw() -> Image:
	# The game may ask for any window. None of this changes how much of the world is in view.
	if _root.size != _size or _taken == 0:
		_root.mode = Window.MODE_WINDOWED
		_root.min_size = Vector2i.ZERO
		_root.content_scale_stretch = Window.CONTENT_SCALE_STRETCH_FRACTIONAL
		_root.size = _size
	_root.msaa_3d = Viewport.MSAA_DISABLED  # in software it would double the time
	RenderingServer.force_draw(false, 1.0 / _fps)
	var picture := _root.get_texture().get_image()
	picture.convert(Image.FORMAT_RGB8)
	if picture.get_size() != _size:
		picture.resize(_size.x, _size.y)
	return picture
