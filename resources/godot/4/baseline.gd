@tool
extends RefCounted
## A document as it was when its memory last agreed with its file.

const Files := preload("files.gd")

var path: String
var digest: String
var hashes: Dictionary
## Keys that change with nobody editing, as under a running animation or a tool script.
var volatile := {}

var _last_seen := ""


func _init(file: String, fingerprint: Dictionary) -> void:
	path = file
	reset(fingerprint)


## The keys in which two fingerprints differ.
static func differences(one: Dictionary, other: Dictionary) -> Array:
	var keys := one.keys().filter(func(key: Variant) -> bool: return one[key] != other.get(key))
	return keys + other.keys().filter(func(key: Variant) -> bool: return not key in one)


func reset(fingerprint: Dictionary) -> void:
	digest = Files.digest(path)
	_last_seen = digest
	hashes = fingerprint


func file_changed() -> bool:
	return Files.digest(path) != digest


## Whether the file is different from the last time that this was asked.
func is_news() -> bool:
	var earlier := _last_seen
	_last_seen = Files.digest(path)
	return _last_seen != earlier


func edited_keys(fingerprint: Dictionary) -> Array:
	return differences(hashes, fingerprint).filter(
		func(key: Variant) -> bool: return not key in volatile
	)


## Takes two fingerprints a few frames apart. A scene's structure is never passed over.
func learn_volatile(earlier: Dictionary, later: Dictionary) -> void:
	for key: String in differences(earlier, later):
		if key != "":
			volatile[key] = true
