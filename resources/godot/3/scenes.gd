tool
# The scene tabs. Godot tells what is unsaved only by a mark in a tab's title.

const UNSAVED = "(*)"

var _godot
var _bar
var _behind = {}  # edited scenes whose instances are reloaded once the edits are saved
var _unloadable = {}  # the hash of each open scene's file that could not be reloaded


func _init(godot):
	_godot = godot


func unsaved():
	var paths = []
	var open = _open()
	for path in open:
		if UNSAVED in _bar.get_tab_title(open[path]):
			paths.append(path)
	return paths


func untitled():
	var names = []
	var titled = _open().values()
	for index in range(_bar.get_tab_count() if _bar != null else 0):
		if not index in titled and UNSAVED in _bar.get_tab_title(index):
			names.append("a new scene")
	return names


# Godot saves every edited script and resource along with a scene. `alone` avoids that.
func save(wanted, alone):
	var front = _front()
	for path in _open():
		if path in wanted:
			_godot.later(self, "select", [path])
			_godot.later(self, "_save_alone" if alone else "_save", [path])
	_godot.later(self, "select", [front])


func reload(changed, removed, edited):
	var front = _front()
	for path in _open():
		if path in removed:
			_godot.later(self, "select", [path])
			_godot.later(self, "_close", [path])
		elif path in changed or path in _unloadable or _instances_any(path, changed):
			if path in edited:
				_behind[path] = true
			else:
				_reload_scene(path, path in changed or path in _unloadable)
	_godot.later(self, "select", [front])


# Reloads the scenes that waited for their edits to be saved.
func catch_up():
	if _behind.empty():
		return
	var front = _front()
	var edited = unsaved()
	for path in _behind.keys():
		if not path in edited:
			_behind.erase(path)
			if path in _open():
				_reload_scene(path, path in _unloadable)
	_godot.later(self, "select", [front])


func stale():
	var reasons = {}
	for path in _unloadable.keys():
		if path in _open() and _godot.file_hash(path) == _unloadable[path]:
			reasons[path] = "Godot cannot load it, or a file it needs. Fix that, or close its tab."
		else:
			_unloadable.erase(path)
	return reasons


# Godot would close the tab of a scene that it cannot load, or load it without its missing parts.
func _reload_scene(path, differs_from_file):
	var loads = true
	for used in used_by([path]):
		loads = loads and _godot.file_exists(used) and not used in _godot.resources.stale()
	if loads and _godot.load_uncached(path) != null:
		_unloadable.erase(path)
		_godot.later(self, "select", [path])
		_godot.later(_godot, "reload_front_scene", [path])
	elif differs_from_file:
		_unloadable[path] = _godot.file_hash(path)


# Every file that these need, however indirectly.
func used_by(paths):
	var found = {}
	var pending = paths.duplicate()
	while pending.size() > 0:
		var path = pending.pop_back()
		if not (path.get_extension() in ["tscn", "scn", "tres"] and _godot.file_exists(path)):
			continue
		for dependency in ResourceLoader.get_dependencies(path):
			if not dependency in found:
				found[dependency] = true
				pending.append(dependency)
	return found


func _instances_any(path, changed):
	for used in used_by([path]):
		if used in changed and used.get_extension() in ["tscn", "scn"]:
			return true
	return false


# The tab index of each titled scene. Godot lists them in tab order, but without the empty tabs.
func _open():
	if _bar == null:
		_bar = _godot.scene_tabs()
	if _bar == null:
		_godot.fail("the add-on cannot find the scene tabs in this version of Godot")
		return {}
	var open = {}
	var index = 0
	for path in _godot.editor().get_open_scenes():
		if path != "":
			while index < _bar.get_tab_count() and not _is_tab_of(index, path):
				index += 1
			if index == _bar.get_tab_count():
				_godot.fail("the add-on cannot find the tab of " + path)
				break
			open[path] = index
			index += 1
	return open


func _is_tab_of(index, path):
	var title = _bar.get_tab_title(index).replace(UNSAVED, "").get_file()
	return title.begins_with(path.get_file().get_basename())


# The front tab's scene, or its index if it has no title.
func _front():
	var open = _open()
	for path in open:
		if open[path] == _bar.current_tab:
			return path
	return _bar.current_tab if _bar != null else -1


func select(tab):
	var index = tab if typeof(tab) == TYPE_INT else _open().get(tab, -1)
	if index >= 0 and index < _bar.get_tab_count() and index != _bar.current_tab:
		_bar.current_tab = index


# The user can click between two steps, and the next acts on whichever scene is in front.
func in_front(path):
	if str(_front()) != path:
		_godot.fail("another tab came in front of " + path.trim_prefix("res://"))
	return str(_front()) == path


func _save(path):
	if in_front(path):
		_godot.editor().save_scene_as(path, false)


func _save_alone(path):
	if not in_front(path):
		return
	var packed = PackedScene.new()
	var root = _godot.editor().get_edited_scene_root()
	if packed.pack(root) == OK and _godot.save_resource_to(packed, path):
		_godot.reload_front_scene(path)  # the only other way to clear the tab's mark


func _close(path):
	if in_front(path):
		_godot.close_front_scene(_bar)
