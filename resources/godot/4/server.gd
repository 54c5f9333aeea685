@tool
extends RefCounted
## The announcement and the socket of the editor protocol. Nothing here waits for a client.

const Folders := preload("folders.gd")

const MAX_CLIENTS := 32
const MAX_BYTES := 64 * 1024 * 1024
const PATIENCE_MS := 10000
const NEWLINE := 10

var _listener := TCPServer.new()
var _token := _random_hex(32)
var _announcement := "%s/editors/godot-%s.json" % [Folders.data(), _random_hex(8)]
var _reading: Array[Client] = []
var _waiting: Array[Client] = []
var _writing: Array[Client] = []


func start() -> void:
	if _listener.listen(0, "127.0.0.1") != OK or not _announce():
		var folder := _announcement.get_base_dir()
		push_error("Flagpost cannot reach this editor: no port is free, or %s is locked." % folder)


func stop() -> void:
	DirAccess.remove_absolute(_announcement)
	_listener.stop()


func poll() -> void:
	while _listener.is_connection_available() and _reading.size() <= MAX_CLIENTS:
		_reading.append(Client.new(_listener.take_connection()))
	if _reading.size() > MAX_CLIENTS:
		_reading.pop_front()
	_reading = _reading.filter(_read)
	_writing = _writing.filter(_write)
	_waiting = _waiting.filter(_is_open)  # a save that Flagpost gave up on is no longer safe


## Takes the waiting calls whose request is `wanted`, out of their turn.
func take(wanted: Callable) -> Array[Client]:
	var taken: Array[Client] = []
	for client: Client in _waiting.duplicate():
		if wanted.call(client.request):
			taken.append(client)
			_waiting.erase(client)
	return taken


## Takes the call that has waited longest, or null.
func next() -> Client:
	return _waiting.pop_front()


func answer(client: Client, fields: Dictionary) -> void:
	client.bytes = (JSON.stringify(fields) + "\n").to_utf8_buffer()
	client.deadline = Time.get_ticks_msec() + PATIENCE_MS
	if _write(client):
		_writing.append(client)


static func _random_hex(size: int) -> String:
	return Crypto.new().generate_random_bytes(size).hex_encode()


func _announce() -> bool:
	var folder := _announcement.get_base_dir()
	DirAccess.make_dir_recursive_absolute(folder)
	var owner_only := FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
	owner_only |= FileAccess.UNIX_EXECUTE_OWNER
	if OS.get_name() != "Windows" and FileAccess.set_unix_permissions(folder, owner_only) != OK:
		return false
	var file := FileAccess.open(_announcement, FileAccess.WRITE)
	if file == null:
		return false
	var version := Engine.get_version_info()
	var fields := {
		"protocol": 1,
		"name": "Godot %d.%d" % [version["major"], version["minor"]],
		"engine": "Godot",
		"root": Folders.project(),
		"port": _listener.get_local_port(),
		"token": _token,
		"pid": OS.get_process_id(),
	}
	file.store_string(JSON.stringify(fields))
	return true


func _is_open(client: Client) -> bool:
	client.peer.poll()
	return client.peer.get_status() == StreamPeerTCP.STATUS_CONNECTED


## Reads what has arrived, and returns whether there is more to wait for.
func _read(client: Client) -> bool:
	if not _is_open(client):
		return false
	var available := client.peer.get_available_bytes()
	if available > 0:
		client.bytes.append_array(client.peer.get_partial_data(available)[1])
	if client.bytes.is_empty() or client.bytes[-1] != NEWLINE:
		return client.bytes.size() < MAX_BYTES and Time.get_ticks_msec() < client.deadline
	var line := client.bytes.get_string_from_utf8()
	var request: Variant = JSON.parse_string(line) if _token in line else null
	if request is Dictionary and str(request.get("token")) == _token:
		client.request = request
		_waiting.append(client)
	else:
		answer(client, {"ok": false, "error": "the call was not JSON with this editor's token"})
	return false


## Writes what the socket takes, and returns whether there is more.
func _write(client: Client) -> bool:
	var result := client.peer.put_partial_data(client.bytes)
	if result[0] != OK or result[1] == client.bytes.size():
		return false
	client.bytes = client.bytes.slice(result[1])
	return Time.get_ticks_msec() < client.deadline


class Client:
	var peer: StreamPeerTCP
	var request: Dictionary
	var bytes: PackedByteArray  # read so far, and then left to write
	var deadline := Time.get_ticks_msec() + PATIENCE_MS

	func _init(connection: StreamPeerTCP) -> void:
		peer = connection
