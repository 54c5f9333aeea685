@tool
extends RefCounted
## Packing an open scene as a save would, whatever has become of the scenes that it instances.

const Cache := preload("cache.gd")


## Packing loads each instanced scene only to name it. Empty stand-ins spare it that, since those
## files may be missing or not imported yet. `bases` has any scene that this one may inherit.
static func pack(root: Node, bases: Array) -> PackedScene:
	var stand_ins: Array[PackedScene] = []
	for path: String in bases + instances(root).map(_path_of):
		if not ResourceLoader.has_cached(path):
			stand_ins.append(PackedScene.new())
			stand_ins[-1].take_over_path(path)
	var packed := PackedScene.new()
	var error := packed.pack(root)
	if Cache.keeps_paths():  # else they leave the cache along with the result
		for stand_in in stand_ins:
			Cache.evict(stand_in)
	return packed if error == OK else null


static func can_load_instances(root: Node) -> bool:
	var paths := {}
	for node in instances(root):
		paths[node.scene_file_path] = true
	return paths.keys().all(
		func(path: String) -> bool: return ResourceLoader.exists(path) and load(path) != null
	)


static func instances(root: Node) -> Array[Node]:
	return root.find_children("*").filter(func(node: Node) -> bool: return _path_of(node) != "")


static func _path_of(node: Node) -> String:
	return node.scene_file_path
