@tool
extends RefCounted
## Reaching the parts of Godot's editor that have no public handle, and waiting for its frames.

const REREAD_SETTINGS := "_reload_project_settings"
const HURRIED_SLEEP_USEC := 1001  # unlike any that Godot sets, so a change by Godot shows


## The editor's main node. Its `resource_saved` tells the script and shader tabs of a save.
static func main() -> Node:
	return EditorInterface.get_base_control().get_parent()


## The nodes of a class, also an unlisted one, in the whole editor or under one of its parts.
static func find_all(type: String, under: Node = null) -> Array[Node]:
	return (under if under else main()).find_children("*", type, true, false)


static func find(type: String, under: Node = null) -> Node:
	var found := find_all(type, under)
	return null if found.is_empty() else found[0]


static func frames(count := 1) -> void:
	for _frame in count:
		await main().get_tree().process_frame


## Keeps Godot from writing a resource along with the next scene. It needs Godot 4.6.
static func mark_unedited(resource: Resource) -> void:
	if EditorInterface.has_method("set_object_edited"):
		EditorInterface.call("set_object_edited", resource, false)


## The first of these nodes with a signal that calls the editor's method of that name, or null.
static func connected(nodes: Array[Node], signal_name: String, method: String) -> Node:
	for node in nodes:
		if node.has_signal(signal_name) and listener(node, signal_name, method).is_valid():
			return node
	return null


## A method of the editor that scripts can reach only as what a signal calls.
static func listener(node: Node, signal_name: String, method: String) -> Callable:
	for connection: Dictionary in node.get_signal_connection_list(signal_name):
		if method in str(connection["callable"]):
			return connection["callable"]
	return Callable()


## Godot's question about files that were modified outside it, or null.
static func reload_question() -> Node:
	var parts := EditorInterface.get_base_control().get_children()
	return connected(parts, "confirmed", REREAD_SETTINGS)


## Speeds up the ten frames a second of an editor in the background. Each call waits for a frame.
class Pace:
	var _usual := 0
	var _until := 0

	func hurry() -> void:
		if OS.low_processor_usage_mode_sleep_usec != HURRIED_SLEEP_USEC:
			_usual = OS.low_processor_usage_mode_sleep_usec
			OS.low_processor_usage_mode_sleep_usec = HURRIED_SLEEP_USEC

	func relax() -> void:
		if OS.low_processor_usage_mode_sleep_usec == HURRIED_SLEEP_USEC and _usual > 0:
			OS.low_processor_usage_mode_sleep_usec = _usual

	func relax_in(milliseconds: int) -> void:
		_until = Time.get_ticks_msec() + milliseconds
		relax_if_due()

	func relax_if_due() -> void:
		if Time.get_ticks_msec() >= _until:
			relax()
