tool
# The announcement and the socket. Nothing here waits for a client.

const MAX_CLIENTS = 32
const MAX_BYTES = 64 * 1024 * 1024
const PATIENCE_MS = 10000
const NEWLINE = 10

var _godot
var _listener
var _token = ""
var _announcement = ""
var _reading = []
var _waiting = []
var _writing = []
var _current


func _init(godot):
	_godot = godot


func data_folder():
	var windows = OS.get_name() == "Windows"
	var home = OS.get_environment("USERPROFILE" if windows else "HOME")
	var moved = OS.get_environment("FLAGPOST_HOME")
	if moved != "":
		return home + moved.trim_prefix("~") if moved.begins_with("~") else moved
	if windows:
		return OS.get_environment("LOCALAPPDATA") + "/flagpost"
	if OS.get_name() in ["OSX", "macOS"]:
		return home + "/Library/Application Support/flagpost"
	var shared = OS.get_environment("XDG_DATA_HOME")
	return (shared if shared != "" else home + "/.local/share") + "/flagpost"


func project_folder():
	return ProjectSettings.globalize_path("res://").trim_suffix("/")


func start():
	_listener = _godot.new_listener()
	_token = _random(32).hex_encode()
	var folder = data_folder() + "/editors"
	var port = _listen()
	var version = Engine.get_version_info()
	var announced = {
		"protocol": 1,
		"name": "Godot %d.%d" % [version["major"], version["minor"]],
		"engine": "Godot",
		"root": project_folder(),
		"port": port,
		"token": _token,
		"pid": OS.get_process_id(),
	}
	_announcement = "%s/godot-%s.json" % [folder, _random(8).hex_encode()]
	var possible = port != 0 and _godot.make_private_folder(folder)
	if not (possible and _godot.write_file(_announcement, _godot.to_json_text(announced))):
		push_error("Flagpost cannot reach this editor: no port is free, or %s is locked." % folder)


func stop():
	_godot.remove_file(_announcement)
	_listener.stop()


func poll():
	for _each in range(MAX_CLIENTS):
		if not _listener.is_connection_available():
			break
		_reading.append(_client(_listener.take_connection()))
		if _reading.size() > MAX_CLIENTS:
			_reading.pop_front()
	for client in _reading.duplicate():
		if not _read(client):
			_reading.erase(client)
	for client in _writing.duplicate():
		if not _write(client):
			_writing.erase(client)


func next_call():
	while _waiting.size() > 0:
		_current = _waiting.pop_front()
		if _godot.is_open(_current["peer"]):  # a save that Flagpost gave up on is no longer safe
			return _current["request"]
	return null


func answer(fields):
	_send(_current["peer"], fields)
	_current = null


func _random(size):
	return Crypto.new().generate_random_bytes(size)


func _listen():
	for _attempt in range(50):
		var bytes = _random(2)
		var port = 49152 + (bytes[0] * 256 + bytes[1]) % 16384
		if _listener.listen(port, "127.0.0.1") == OK:
			return port
	return 0


func _client(peer, text = ""):
	return {"peer": peer, "bytes": _godot.utf8(text), "until": _godot.ticks() + PATIENCE_MS}


func _send(peer, fields):
	var client = _client(peer, _godot.to_json_text(fields) + "\n")
	if _write(client):
		_writing.append(client)


# Whether there is more to read.
func _read(client):
	var peer = client["peer"]
	if not _godot.is_open(peer):
		return false
	var available = peer.get_available_bytes()
	if available <= 0:
		return _godot.ticks() < client["until"]
	var bytes = client["bytes"] + peer.get_partial_data(available)[1]
	client["bytes"] = bytes
	if bytes.size() == 0 or bytes[bytes.size() - 1] != NEWLINE:
		return bytes.size() < MAX_BYTES and _godot.ticks() < client["until"]
	# Only a line with the token is parsed: deeply nested JSON overflows Godot 3's stack.
	var line = bytes.get_string_from_utf8()
	var request = _godot.from_json_text(line) if _token in line else null
	if typeof(request) == TYPE_DICTIONARY and str(request.get("token")) == _token:
		_waiting.append({"peer": peer, "request": request})
	else:
		_send(peer, {"ok": false, "error": "the call was not JSON with this editor's token"})
	return false


# Whether there is more to write.
func _write(client):
	var result = client["peer"].put_partial_data(client["bytes"])
	if result[0] != OK or result[1] == client["bytes"].size():
		return false
	client["bytes"] = _godot.bytes_from(client["bytes"], result[1])
	return _godot.ticks() < client["until"]
