@tool
extends Node
## Finds this project's service, and passes on the views that it sends.

signal view_arrived(view: Dictionary)
## No service has answered for this project, or the one that did has gone.
signal lost

const Call := preload("dock_call.gd")
const Folders := preload("folders.gd")
const Launcher := preload("launcher.gd")

const POLL_SECONDS := 0.1
const SEARCH_SECONDS := 2.0

var _timer := Timer.new()
var _active := false
var _watch: Call
var _candidates: Array[Call] = []
var _checkpoints: Array[Call] = []
## The tokens of the services that were called already. Each start of a service makes a new one.
var _tried := {}


func _init() -> void:
	_timer.timeout.connect(_poll)
	add_child(_timer)


## Looks for the service afresh, and follows it until `stop`.
func start() -> void:
	_active = true
	_tried.clear()
	if _watch == null:
		_search()


func stop() -> void:
	_active = false
	_watch = null
	_candidates.clear()


func checkpoint() -> void:
	if _watch != null:
		_checkpoints.append(Call.new(_watch.service, "checkpoint", Folders.project()))


func _poll() -> void:
	for pending: Call in _checkpoints.duplicate():
		pending.poll()
		if pending.ended:
			_checkpoints.erase(pending)
	if _watch != null:
		_follow()
	elif not _candidates.is_empty():
		_poll_candidates()
	elif _active:
		_search()
	elif _checkpoints.is_empty():
		_timer.stop()


func _follow() -> void:
	_pass_on(_watch.poll())
	if _watch.ended:
		_watch = null
		_search()


func _poll_candidates() -> void:
	for candidate: Call in _candidates.duplicate():
		var answers := candidate.poll()
		if not answers.is_empty():
			_watch = candidate
			_candidates.clear()
			_pass_on(answers)
			return
		if candidate.ended:
			_candidates.erase(candidate)


## Calls on every service that is new, since only Flagpost knows which has this project.
func _search() -> void:
	var folder := Folders.data().path_join("services")
	if DirAccess.dir_exists_absolute(folder):
		for file in DirAccess.get_files_at(folder):
			if file.ends_with(".json"):
				_call_on(Launcher.read_json(folder.path_join(file)))
	_timer.start(SEARCH_SECONDS if _candidates.is_empty() else POLL_SECONDS)
	if _candidates.is_empty():
		lost.emit()


func _call_on(service: Dictionary) -> void:
	if service.get("port") is float and service.get("token") is String:
		if not _tried.has(service["token"]):
			_tried[service["token"]] = true
			_candidates.append(Call.new(service, "watch", Folders.project()))


func _pass_on(answers: Array[Dictionary]) -> void:
	for answer in answers:
		if answer.get("type") == "DockView":
			view_arrived.emit(answer)
