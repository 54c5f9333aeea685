@tool
extends Node
## Runs Flagpost's commands. They are named in the data folder, and never in a project.

const Folders := preload("folders.gd")

const POLL_SECONDS := 0.1

var _timer := Timer.new()
var _running := 0


## Gives an empty dictionary for a file that is missing or damaged, and logs no error.
static func read_json(path: String) -> Dictionary:
	var json := JSON.new()
	var file := FileAccess.open(path, FileAccess.READ)
	if file != null and json.parse(file.get_as_text()) == OK and json.data is Dictionary:
		return json.data
	return {}


func _init() -> void:
	add_child(_timer)


## Whether launcher.json has this command: "command" opens a window, and "dock" is for the dock.
func knows(key: String) -> bool:
	return not _command(key).is_empty()


## Starts a command, and gives its process, or -1.
func launch(key: String, arguments: PackedStringArray) -> int:
	var command := _command(key)
	if command.is_empty():
		return -1
	return OS.create_process(command[0], command.slice(1) + arguments)


## Runs a command to its end, and gives false if it is known to have failed.
func run(key: String, arguments: PackedStringArray) -> bool:
	var process := launch(key, arguments)
	if process < 0:
		return false
	_running += 1
	_timer.start(POLL_SECONDS)
	while OS.is_process_running(process):
		await _timer.timeout
	_running -= 1
	if _running == 0:
		_timer.stop()
	if OS.has_method("get_process_exit_code"):  # from Godot 4.3
		return OS.call("get_process_exit_code", process) == 0
	return true


func _command(key: String) -> PackedStringArray:
	var words: Variant = read_json(Folders.data().path_join("launcher.json")).get(key)
	if not words is Array or words.is_empty():
		return PackedStringArray()
	var command := PackedStringArray(words)
	# Godot reports no failure to start a program on Linux, so one that has gone is caught here.
	if command[0].is_absolute_path() and not FileAccess.file_exists(command[0]):
		return PackedStringArray()
	return command
