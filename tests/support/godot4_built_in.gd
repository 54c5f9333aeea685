# Prints the words of plugin/flagpost/checks/godot/built_in.txt, on a line that begins with NAMES.
extends SceneTree


func _init() -> void:
	var names := {"Node": true}
	for type in ClassDB.get_inheriters_from_class("Node"):
		if ClassDB.class_get_api_type(type) != ClassDB.API_CORE:
			continue
		names[str(type)] = true
		for method in ClassDB.class_get_method_list(type):
			var prefix: String = method.name.get_slice("_", 0)
			if prefix not in ["", "set", "get", "is"] or prefix == method.name:
				names[method.name] = true
	var sorted := names.keys()
	sorted.sort()
	print("NAMES ", " ".join(sorted))
	quit()
