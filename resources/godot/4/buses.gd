@tool
extends RefCounted
## The audio buses. The editor keeps them in the audio server, and saves their file from there.

const Baseline := preload("baseline.gd")
const Cache := preload("cache.gd")
const Editor := preload("editor.gd")
const Fingerprint := preload("fingerprint.gd")

var _panel := Editor.find("EditorAudioBuses")
var _save_timer := Editor.connected(Editor.find_all("Timer", _panel), "timeout", "_server_save")
var _labels := Editor.find_all("Label", Editor.find("HBoxContainer", _panel))
var _baseline := Baseline.new(path(), _fingerprint())
var _edited := false


## The project's layout file, which need not exist.
func path() -> String:
	var named: String = ProjectSettings.get_setting("audio/buses/default_bus_layout")
	if named.begins_with("uid://"):
		var id := ResourceUID.text_to_id(named)
		return ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else ""
	return named


## As of the last `find_edits`.
func is_unsaved() -> bool:
	return _edited


func is_current() -> bool:
	return _baseline.path == path() and not _baseline.file_changed()


## Renews the baseline if Godot has saved.
func follow_saves() -> void:
	if _baseline.is_news() and _matches_disk():
		_remember()


func find_edits() -> void:
	follow_saves()
	var differs := not _baseline.edited_keys(_fingerprint()).is_empty()
	_edited = differs and path() != "" and not shows_another_file()


func save() -> void:
	if ResourceSaver.save(AudioServer.generate_bus_layout(), path()) == OK:
		_remember()


## Returns whether the buses now are what the file says.
func reload() -> bool:
	var layout := _read()
	if layout == null:
		return false
	AudioServer.set_bus_layout(layout)
	for bus in AudioServer.bus_count:  # or the Audio panel saves the file again
		for effect in AudioServer.get_bus_effect_count(bus):
			Editor.mark_unedited(AudioServer.get_bus_effect(bus, effect))
	AudioServer.bus_layout_changed.emit()
	_remember()
	return true


## Whether the user has loaded another layout into the Audio panel, which names it in a label.
func shows_another_file() -> bool:
	for label: Label in _labels:
		if label.text.get_extension() in ["tres", "res"]:
			var known := [path().get_file(), _baseline.path.get_file()]
			return not known.any(label.text.ends_with)
	return false


func _read() -> AudioBusLayout:
	if not FileAccess.file_exists(path()):
		return AudioBusLayout.new()
	return Cache.read(path()) as AudioBusLayout


func _matches_disk() -> bool:
	var layout := _read()
	return layout != null and Fingerprint.new().of_resource(layout) == _fingerprint()


## A save that the Audio panel still has pending would land on whatever is written next.
func _remember() -> void:
	if _save_timer:
		_save_timer.stop()
	_baseline = Baseline.new(path(), _fingerprint())
	_edited = false


func _fingerprint() -> Dictionary:
	return Fingerprint.new().of_resource(AudioServer.generate_bus_layout())
