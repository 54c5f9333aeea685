tool
extends "version.gd"
# Answers Flagpost's calls.

const Server = preload("server.gd")
const Scenes = preload("scenes.gd")
const Scripts = preload("scripts.gd")
const Resources = preload("resources.gd")
const Settings = preload("settings.gd")
const MENU_ITEM = "Open Flagpost"

var server = Server.new(self)
var scenes = Scenes.new(self)
var scripts = Scripts.new(self)
var resources = Resources.new(self)
var settings = Settings.new(self)

var _answer = null
var _steps = []
var _stepping = false


func _enter_tree():
	server.start()
	settings.remember()
	attach(MENU_ITEM)


func _exit_tree():
	detach(MENU_ITEM)
	server.stop()


func _process(_delta):
	if _stepping:  # Godot's progress dialogs run frames of their own
		return
	_stepping = true
	server.poll()
	if _steps.size() > 0:
		var step = _steps.pop_front()
		step[0].callv(step[1], step[2])
	else:
		_answer_calls()
	_stepping = false


# Steps run one to a frame, because Godot finishes a change of tab only as the frame ends.
func later(object, method, arguments = []):
	_steps.append([object, method, arguments])


func note(sentence):
	_answer["notes"].append(sentence)


func fail(reason):
	_answer["ok"] = false
	_answer["error"] = reason
	_steps.clear()


func descendants(node, type):
	var found = []
	for child in children(node):
		if child.is_class(type):
			found.append(child)
		found += descendants(child, type)
	return found


func open_flagpost(_unused = null):
	var launcher = from_json_text(read_file(server.data_folder() + "/launcher.json"))
	if typeof(launcher) == TYPE_DICTIONARY and launcher.get("command"):
		var command = launcher["command"] + [server.project_folder()]
		if launch(command.pop_front(), command):
			return
	OS.alert("Run `flagpost setup godot` in the project's folder, then try again.", "Flagpost")


# Godot runs few frames in the background, so every call that needs no steps shares this one.
func _answer_calls():
	while _steps.size() == 0:
		if _answer != null:
			server.answer(_answer)
			_answer = null
		var request = server.next_call()
		if request == null:
			return
		_begin(request)


func _begin(request):
	_answer = {"ok": true, "notes": []}
	match request.get("op"):
		"unsaved":
			if request.get("thorough", false):
				apply_shader_text()
				scenes.catch_up()
			var unsaved = _unsaved(true)
			_answer["unsaved"] = _relative(unsaved)
			_answer["stale"] = {}
			var stale = _stale(unsaved)
			for path in stale:
				_answer["stale"][path.trim_prefix("res://")] = stale[path]
			_answer["untitled"] = scenes.untitled()
			_answer["playing"] = editor().is_playing_scene()
		"save_all":
			_save_all(_local(request.get("skip")))
		"hold":
			pass  # Godot has no way to pause its watch on the disk
		"reload":
			_reload(_local(request.get("changed")), _local(request.get("removed")))
		_:
			fail("the add-on does not know that call; run `flagpost setup godot` again")


func _unsaved(quietly = false):
	var paths = {}
	for path in scenes.unsaved() + scripts.unsaved(quietly) + resources.unsaved():
		paths[path.split("::")[0]] = true  # a built-in script is part of its scene
	return paths.keys()


# The way out for each document that differs from the disk.
func _stale(unsaved):
	var stale = {}
	for part in [scenes, scripts, resources, settings]:
		var reasons = part.stale()
		for path in reasons:
			stale[path] = reasons[path]
	if Settings.FILE in stale:
		for path in unsaved:
			stale[path] = "Any save also writes the old project.godot. Fix or restore that first."
	return stale


func _save_all(skip):
	# Saving a scene can also write open scripts and project.godot, so none of those may be stale.
	settings.reload_if_changed()
	var wanted = []
	var unsaved = _unsaved()
	var stale = _stale(unsaved)
	for path in unsaved:
		if not (path in skip or path in stale):
			wanted.append(path)
	scripts.reload_clean_tabs()
	scripts.save(wanted)
	resources.save(wanted)
	var alone = stale.size() > 0
	for path in scripts.unsaved() + resources.unsaved():
		alone = alone or path in skip
	scenes.save(wanted, alone)
	later(scripts, "mark_built_in_saved", [wanted])
	later(self, "_check_saved", [wanted])
	later(scenes, "catch_up")


func _check_saved(wanted):
	for path in _unsaved():
		if path in wanted:
			fail(path.trim_prefix("res://") + " is still unsaved; save it there to see why")
			return


func _reload(changed, removed):
	apply_shader_text()
	var unsaved = _unsaved()
	var conflicts = []
	for path in unsaved:
		if changed.erase(path) or removed.erase(path):
			conflicts.append(path)
	_answer["conflicts"] = _relative(conflicts)
	if changed.size() + removed.size() == 0:
		return
	if Settings.FILE in changed:
		settings.reload()
	scripts.reload(changed)
	settings.reload_buses(changed, removed)
	resources.forget(removed)
	resources.reload(changed, scenes.used_by(unsaved))
	scenes.reload(changed, removed, unsaved)
	later(scripts, "close", [removed])  # after the scenes, whose tabs reopen their scripts
	later(self, "_scan")


# Last of all: a scan writes project.godot from memory, and asks about tabs whose files have gone.
func _scan():
	if _steps.size() > 0:
		later(self, "_scan")
	elif not Settings.FILE in settings.stale():
		editor().get_resource_filesystem().scan()


func _local(paths):
	var found = {}
	if typeof(paths) == TYPE_ARRAY:
		for path in paths:
			if not str(path).begins_with("../"):
				found["res://" + str(path)] = true
	return found


func _relative(paths):
	var found = []
	for path in paths:
		found.append(path.trim_prefix("res://"))
	return found
