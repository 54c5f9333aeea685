@tool
extends RefCounted
## Godot's index of the project, and its importers.
##
## What loads before the index is current gets no textures and no instances, and is saved so.

const Editor := preload("editor.gd")
const Files := preload("files.gd")

const SAVED := [
	"anim",
	"gd",
	"gdshader",
	"gdshaderinc",
	"material",
	"mesh",
	"meshlib",
	"res",
	"scn",
	"shape",
	"stylebox",
	"theme",
	"tres",
	"tscn",
]

var _index := EditorInterface.get_resource_filesystem()
var _progress := Editor.find("ProgressDialog", Editor.main().get_tree().root)
var _listed: Array[String] = []
var _imports := {}  # for each asset imported since Godot began: its digest and its settings'


func _init() -> void:
	_index.filesystem_changed.connect(_listed.clear)
	_index.resources_reimported.connect(_on_imported)


## False while Godot scans or imports, for which it runs frames of its own.
func is_idle() -> bool:
	return not _index.is_scanning() and not (_progress and _progress.get("visible"))


func wait_until_idle() -> void:
	await Editor.frames()
	while not is_idle():
		await Editor.frames()


## The loaded files that Godot itself can save: scenes, resources, scripts and shaders.
func loaded() -> Array[String]:
	if _listed.is_empty():
		_list(_index.get_filesystem())
	return _listed.filter(ResourceLoader.has_cached)


## Brings the index, the uids and the imports up to date.
func update(changed: Array[String], removed: Array[String], always_scan: bool) -> void:
	await wait_until_idle()
	for path in removed:
		if path.get_extension() in ["gd", "cs"] and _is_indexed(path):
			_index.update_file(path)  # a scan would keep its class name
	if always_scan or not removed.is_empty() or changed.any(_needs_scan):
		await wait_until_idle()
		# Not scan_sources, which rewrites new files and reloads changed ones wrongly.
		_index.scan()
		await _index.sources_changed
	var missed := {}
	for path in changed:
		var asset := path.trim_suffix(".import")
		if _import_was_missed(asset):
			missed[asset] = true
	if not missed.is_empty():
		_index.reimport_files(PackedStringArray(missed.keys()))
	await wait_until_idle()


## Has Godot note these files' times and class names. It loads them, so it comes after the reload.
func register(changed: Array[String]) -> void:
	for path in changed:
		var file := path.trim_suffix(".uid")
		if _is_indexed(file) and FileAccess.file_exists(file) and not _is_imported(file):
			_index.update_file(file)


func _list(folder: EditorFileSystemDirectory) -> void:
	for index in folder.get_file_count():
		var path := folder.get_file_path(index)
		if path.get_extension() in SAVED:
			_listed.append(path)
	for index in folder.get_subdir_count():
		if folder.get_subdir(index).get_path() != "res://addons/flagpost/":
			_list(folder.get_subdir(index))


func _is_indexed(path: String) -> bool:
	return _index.get_file_type(path) != ""


func _is_imported(path: String) -> bool:
	return FileAccess.file_exists(path + ".import")


func _needs_scan(path: String) -> bool:
	return not _is_indexed(path) or _is_imported(path)


## Godot compares whole seconds, so it overlooks a change in the second of the last import.
func _import_was_missed(asset: String) -> bool:
	if not (asset in _imports and _is_imported(asset) and FileAccess.file_exists(asset)):
		return false
	var last: Dictionary = _imports[asset]
	if Files.digest(asset + ".import") != last["settings"]:
		return true
	return last["source"] != "" and Files.digest(asset) != last["source"]


func _on_imported(assets: PackedStringArray) -> void:
	var recently := Time.get_unix_time_from_system() - 60
	for asset in assets:
		var fresh := (
			FileAccess.file_exists(asset) and FileAccess.get_modified_time(asset) > recently
		)
		var source := Files.digest(asset) if fresh else ""  # an older one may be large
		_imports[asset] = {"source": source, "settings": Files.digest(asset + ".import")}
