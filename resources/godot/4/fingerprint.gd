@tool
extends RefCounted
## Hashes of what Godot would save, by name, so that two states can be compared part by part.

## The embedded resources met so far, each with its hash.
var parts := {}


## Whether a resource is a file of its own, and so is saved in others as a reference.
static func is_file(resource: Resource) -> bool:
	return resource.resource_path.begins_with("res://") and not "::" in resource.resource_path


## The script comes first, since it defines other properties.
static func stored_properties(object: Object) -> Array[String]:
	var names: Array[String] = ["script"]
	for property in object.get_property_list():
		if property["usage"] & PROPERTY_USAGE_STORAGE:
			if not property["name"] in ["script", "resource_path"]:
				names.append(property["name"])
	return names


func of_resource(resource: Resource) -> Dictionary:
	var hashes := {}
	for property in stored_properties(resource):
		var value: Variant = resource.get(property)
		if not _is_unset(resource, property, value):
			hashes[property] = of_value(value)
	return hashes


## A node's key is its path, and a property's is that, a colon and its name. The rest is under "".
func of_scene(scene: PackedScene) -> Dictionary:
	var state := scene.get_state()
	var hashes := {}
	var structure := [scene.get("_bundled")["editable_instances"]]
	for node in state.get_node_count():
		var path := str(state.get_node_path(node))
		var instance := state.get_node_instance(node)
		var placeholder := state.get_node_instance_placeholder(node)
		var groups := state.get_node_groups(node)
		if instance or placeholder or groups or state.get_node_type(node):
			structure.append([path, state.get_node_name(node), state.get_node_type(node), groups])
			structure.append([of_value(instance), placeholder, state.get_node_index(node)])
		for property in state.get_node_property_count(node):
			var key := "%s:%s" % [path, state.get_node_property_name(node, property)]
			hashes[key] = of_value(state.get_node_property_value(node, property))
	var connections := []
	for index in state.get_connection_count():
		var parts_of_it := ["source", "signal", "target", "method", "flags", "binds", "unbinds"]
		var values := []
		for part: String in parts_of_it:
			values.append(state.call("get_connection_" + part, index))
		connections.append(of_value(values))
	connections.sort()
	hashes[""] = hash([structure, connections])
	return hashes


func of_value(value: Variant) -> int:
	match typeof(value):
		TYPE_ARRAY:
			return hash(Array(value).map(of_value))
		TYPE_DICTIONARY:
			var pairs := []
			for key: Variant in value:
				pairs.append(hash([of_value(key), of_value(value[key])]))
			pairs.sort()
			return hash(pairs)
		TYPE_OBJECT:
			return _of_object(value) if is_instance_valid(value) else hash(null)
	return hash(value)


## A script or a shader can gain a property at any time, and that is no edit of what uses it.
func _is_unset(resource: Resource, property: String, value: Variant) -> bool:
	if value == null:
		return true
	var default: Variant = null
	if resource is ShaderMaterial and property.begins_with("shader_parameter/"):
		default = resource.property_get_revert(property)
	elif resource.get_script():
		default = resource.get_script().get_property_default_value(property)
	return typeof(value) == typeof(default) and value == default


func _of_object(object: Object) -> int:
	if not object is Resource:
		return hash(null)
	if is_file(object):
		return hash(object.resource_path)
	if not object in parts:
		parts[object] = 0  # ends a cycle
		var content: Variant = object.source_code if object is Script else of_resource(object)
		parts[object] = hash([object.get_class(), of_value(content)])
	return parts[object]
