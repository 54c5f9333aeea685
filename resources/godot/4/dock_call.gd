@tool
extends RefCounted
## One call on a service of Flagpost's. Nothing here waits for it.

const NEWLINE := 10
## For the first answer. Another program may have taken the port of a service that was killed.
const PATIENCE_MS := 10000

## The port and the token.
var service: Dictionary
var ended := false

var _peer := StreamPeerTCP.new()
var _unsent: PackedByteArray
var _unread: PackedByteArray
var _answered := false
var _deadline := 0


func _init(to: Dictionary, action: String, folder: String) -> void:
	service = to
	var request := {"action": action, "folder": folder}
	var line := {"token": service["token"], "version": "", "op": "dock", "request": request}
	_unsent = (JSON.stringify(line) + "\n").to_utf8_buffer()
	ended = _peer.connect_to_host("127.0.0.1", int(service["port"])) != OK


## Gives the answers that have arrived since the last poll.
func poll() -> Array[Dictionary]:
	var answers: Array[Dictionary] = []
	_peer.poll()
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		ended = _peer.get_status() != StreamPeerTCP.STATUS_CONNECTING
		return answers
	if not _unsent.is_empty():
		_deadline = Time.get_ticks_msec() + PATIENCE_MS
		_unsent = _unsent.slice(_peer.put_partial_data(_unsent)[1])
	var available := _peer.get_available_bytes()
	if available > 0:
		_unread.append_array(_peer.get_partial_data(available)[1])
	var end := _unread.find(NEWLINE)
	while end >= 0:
		var json := JSON.new()
		if json.parse(_unread.slice(0, end).get_string_from_utf8()) == OK:
			if json.data is Dictionary:
				answers.append(json.data)
		_unread = _unread.slice(end + 1)
		end = _unread.find(NEWLINE)
	_answered = _answered or not answers.is_empty()
	ended = not _answered and Time.get_ticks_msec() > _deadline
	return answers
