extends RefCounted
## A run's score, stats and outcome: from the manifest's expressions, or as the game reports them.

const LARGEST := float((1 << 53) - 1)

var score := 0
var stats := {}
var outcome := "playing"
## Names an expression that cannot be parsed, or is "".
var problem := ""

var _autoloads: Array[Node]
var _score: Expression
var _over: Expression
var _won: Expression
var _stats := {}
var _unread := {}  # from each expression that has not yet given a value to its field
var _has_been_playing := false


func _init(section: Dictionary, autoloads: Array[Node]) -> void:
	_autoloads = autoloads
	_score = _parse("score", section.get("score", ""))
	_over = _parse("over", section.get("over", ""))
	_won = _parse("won", section.get("won", ""))
	for stat: String in section.get("stats", {}):
		_stats[stat] = _parse("stats." + stat, section.stats[stat])
		stats[stat] = 0


## After each tick. A number that cannot be read, as when its node is gone, stays as it was.
func read(scene: Node) -> void:
	if not scene:
		return
	# A title screen lacks the nodes that the expressions name, which is no error.
	var prints_errors := Engine.print_error_messages
	Engine.print_error_messages = false
	score = _whole(_value_of(_score, scene), score)
	for stat: String in _stats:
		stats[stat] = _whole(_value_of(_stats[stat], scene), stats[stat])
	var over: Variant = _value_of(_over, scene)
	if outcome == "playing" and (over and _has_been_playing if _over else _value_of(_won, scene)):
		outcome = "won" if _value_of(_won, scene) else "lost"
	# On a title screen, many games look just as they do when they are over.
	_has_been_playing = _has_been_playing or not over
	Engine.print_error_messages = prints_errors


## A message for each expression that has failed on every tick, which is how a misspelt name shows.
func unread() -> Array[String]:
	var messages: Array[String] = []
	for expression: Expression in _unread:
		if expression.has_execute_failed():
			var why := expression.get_error_text()
			messages.append("game.json: `godot.%s` could never be read: %s" % [_unread[expression], why])
	return messages


func _parse(field: String, text: String) -> Expression:
	if text.strip_edges().is_empty():
		return null
	var expression := Expression.new()
	var names := _autoloads.map(func(autoload: Node) -> String: return autoload.name)
	if expression.parse(text, names) == OK:
		_unread[expression] = field
		return expression
	problem = "game.json: `godot.%s`: %s" % [field, expression.get_error_text()]
	return null


func _value_of(expression: Expression, scene: Node) -> Variant:
	if not expression:
		return null
	var value: Variant = expression.execute(_autoloads, scene, false)
	if expression.has_execute_failed():
		return null
	_unread.erase(expression)
	return value


static func _whole(value: Variant, otherwise: int) -> int:
	if value is String and value.is_valid_float():
		value = value.to_float()
	var is_number := value is int or value is bool or value is float and not is_nan(value)
	return floori(clampf(float(value), -LARGEST, LARGEST)) if is_number else otherwise
