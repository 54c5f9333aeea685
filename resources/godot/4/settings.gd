@tool
extends RefCounted
## Project settings. Godot writes all of them from memory, soon after the user changes any.

const Baseline := preload("baseline.gd")
const Editor := preload("editor.gd")
const Fingerprint := preload("fingerprint.gd")

const FILE := "res://project.godot"
## Godot respells this as a uid when it saves the buses, which is no edit.
const BUS_LAYOUT := "audio/buses/default_bus_layout"

var _baseline := Baseline.new(FILE, {})
var _on_disk := {}  # what the file said at the baseline
var _edited := false


func _init() -> void:
	_baseline.volatile[BUS_LAYOUT] = true
	_remember.call_deferred()  # after the other plugins have added theirs


## As of the last `find_edits`.
func is_unsaved() -> bool:
	return _edited


func is_current() -> bool:
	return not _baseline.file_changed()


## Renews the baseline if Godot has saved.
func follow_saves() -> void:
	if _baseline.is_news() and _read() != null:
		var on_disk: Dictionary = _read()
		var in_memory := _hashes(_in_memory())
		var differing := Baseline.differences(_hashes(on_disk), in_memory)
		var changed := Baseline.differences(_hashes(_on_disk), _hashes(on_disk))
		if not changed.any(differing.has):
			_remember()


func find_edits() -> void:
	follow_saves()
	_edited = not _edited_keys().is_empty()


func save() -> void:
	if ProjectSettings.save() == OK:
		_remember()


## Whether the file and the editor have each given the same setting a different new value.
func has_conflict() -> bool:
	var on_disk: Variant = _read()
	if on_disk == null:
		return false
	var changed := Baseline.differences(_hashes(_on_disk), _hashes(on_disk))
	var differing := Baseline.differences(_hashes(on_disk), _hashes(_in_memory()))
	return _edited_keys().any(func(key: String) -> bool: return key in changed and key in differing)


## Takes the file's settings, and keeps unsaved ones. Returns the names that changed, or null.
func reload() -> Variant:
	var on_disk: Variant = _read()
	if on_disk == null:
		return null
	var changed := Baseline.differences(_hashes(_on_disk), _hashes(on_disk))
	var unsaved := {}
	for key: String in _edited_keys():
		if not key in changed:
			unsaved[key] = ProjectSettings.get_setting(key)
	var question := Editor.reload_question()
	if question:  # or Godot asks it at each return to the editor
		Editor.listener(question, "confirmed", Editor.REREAD_SETTINGS).call()
	for key: String in changed:
		if not key in on_disk and ProjectSettings.has_setting(key):
			ProjectSettings.set_setting(key, ProjectSettings.property_get_revert(key))
	for key: String in on_disk:
		ProjectSettings.set_setting(key, on_disk[key])
	_order_autoloads(on_disk.keys())
	for key: String in unsaved:
		ProjectSettings.set_setting(key, on_disk.get(key, ProjectSettings.property_get_revert(key)))
	_remember()
	for key: String in unsaved:
		ProjectSettings.set_setting(key, unsaved[key])
	_edited = not unsaved.is_empty()
	return changed


## For when the layout's file has changed, and may no longer have the uid that Godot gave it.
func reset_bus_layout() -> void:
	var default: Variant = ProjectSettings.property_get_revert(BUS_LAYOUT)
	ProjectSettings.set_setting(BUS_LAYOUT, _on_disk.get(BUS_LAYOUT, default))


## Has the editor take up changed autoloads. Their files must be in its index by now.
func update_autoloads() -> void:
	var page := Editor.find("EditorAutoloadSettings")
	if page and page.has_method("update_autoload"):
		page.call("update_autoload")


func _order_autoloads(keys: Array) -> void:
	var autoloads := keys.filter(func(key: String) -> bool: return key.begins_with("autoload/"))
	var places := autoloads.map(ProjectSettings.get_order)
	places.sort()
	for index in autoloads.size():
		ProjectSettings.set_order(autoloads[index], places[index])


func _remember() -> void:
	var on_disk: Variant = _read()
	_on_disk = on_disk if on_disk != null else {}
	_baseline.reset(_hashes(_in_memory()))
	_edited = false


func _edited_keys() -> Array:
	return _baseline.edited_keys(_hashes(_in_memory()))


## The settings that a save would write.
func _in_memory() -> Dictionary:
	var values := {}
	for property in ProjectSettings.get_property_list():
		var key: String = property["name"]
		if ProjectSettings.has_setting(key):
			var value: Variant = ProjectSettings.get(key)
			var default: Variant = ProjectSettings.property_get_revert(key)
			if key in _on_disk or typeof(value) != typeof(default) or value != default:
				values[key] = value
	return values


## The settings in the file, or null if it does not read.
func _read() -> Variant:
	var file := ConfigFile.new()
	if file.load(FILE) != OK:
		return null
	var values := {}
	for section in file.get_sections():
		for key in file.get_section_keys(section):
			values[section.path_join(key)] = file.get_value(section, key)
	values.erase("config_version")
	return values


func _hashes(values: Dictionary) -> Dictionary:
	var fingerprint := Fingerprint.new()
	var hashes := {}
	for key: String in values:
		hashes[key] = fingerprint.of_value(values[key])
	return hashes
