extends SceneTree
# Loads each file, and then runs the main scene for a few frames. It parses in Godot 3 and 4.
# Flagpost appends FILES, and reads the errors that Godot prints after each mark.

const MARK = "flagpost-load:"
const FRAMES = 3

var _frame = 0
var _shaders = []  # held, or each scene that uses one would repeat its error


# Godot 3's name for _process.
func _idle(delta):
	return _process(delta)


# By the first frame the autoloads are ready, as other scripts expect.
func _process(_delta):
	_frame += 1
	if _frame == 1:
		for path in FILES:
			printerr(MARK, path)
			_load(path)
		_start(ProjectSettings.get_setting("application/run/main_scene"))
	elif _frame > FRAMES + 1:
		printerr(MARK, "end")
		quit()
	return false


func _load(path):
	var resource = load(path)
	if resource is Shader:
		resource.get_rid()  # which compiles it
		_shaders.append(resource)
	elif resource is PackedScene and not path.begins_with("res://addons/"):  # many need the editor
		var node = _instantiate(resource)
		if node:
			node.free()


func _start(main_scene):
	printerr(MARK, "run")
	var scene = load(main_scene) if main_scene else null
	if scene is PackedScene:
		call("change_scene_to_packed" if _is_godot_4() else "change_scene_to", scene)


func _instantiate(scene):
	return scene.call("instantiate" if _is_godot_4() else "instance")


func _is_godot_4():
	return Engine.get_version_info()["major"] >= 4
