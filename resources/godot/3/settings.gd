tool
# Project settings and the bus layout. Godot saves them itself, soon after each edit and always from memory.

const FILE = "res://project.godot"
const READ_AT_START = ["autoload", "editor_plugins"]

var _godot
var _seen = ""
var _unreadable = {}  # the hash of each file that could not be read


func _init(godot):
	_godot = godot


func remember():
	_seen = _godot.file_hash(FILE)


func reload_if_changed():
	if _godot.file_hash(FILE) != _seen:
		reload()


func stale():
	var reasons = {}
	for path in _unreadable.keys():
		if _godot.file_hash(path) != _unreadable[path]:
			if path == FILE:
				reload()
			else:
				reload_buses([path], [])
		if path in _unreadable:
			reasons[path] = _godot.UNREADABLE
	return reasons


func reload_buses(changed, removed):
	var path = ProjectSettings.get_setting("audio/default_bus_layout")
	if not (path in changed or path in removed):
		return
	var layout = _godot.load_uncached(path) if _godot.file_exists(path) else AudioBusLayout.new()
	if layout is AudioBusLayout:
		_unreadable.erase(path)
		_godot.show_buses(layout)
	else:
		_unreadable[path] = _godot.file_hash(path)


func reload():
	var file = ConfigFile.new()
	if file.load(FILE) != OK or not file.has_section_key("", "config_version"):
		_unreadable[FILE] = _godot.file_hash(FILE)
		return
	_unreadable.erase(FILE)
	var wanted = {}
	for section in file.get_sections():
		for key in file.get_section_keys(section):
			wanted[key if section == "" else section + "/" + key] = file.get_value(section, key)
	wanted.erase("config_version")
	for property in ProjectSettings.get_property_list():
		var key = property["name"]
		if not key in wanted and ProjectSettings.has_setting(key):
			if ProjectSettings.property_can_revert(key):
				wanted[key] = ProjectSettings.property_get_revert(key)  # null removes a custom one
	for key in wanted:
		var old = ProjectSettings.get_setting(key) if ProjectSettings.has_setting(key) else null
		if key.split("/")[0] in READ_AT_START and _differ(old, wanted[key]):
			_godot.note("Reopen the project for its changed autoloads or plugins to take effect.")
		ProjectSettings.set_setting(key, wanted[key])
	remember()


func _differ(one, other):
	return typeof(one) != typeof(other) or one != other
