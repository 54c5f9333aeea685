@tool
extends RefCounted
## Where Flagpost's data and this project are on disk.


static func data() -> String:
	var windows := OS.get_name() == "Windows"
	var home := OS.get_environment("USERPROFILE" if windows else "HOME")
	var moved := OS.get_environment("FLAGPOST_HOME")
	if moved != "":
		return home + moved.trim_prefix("~") if moved.begins_with("~") else moved
	if windows:
		return OS.get_environment("LOCALAPPDATA") + "/flagpost"
	if OS.get_name() == "macOS":
		return home + "/Library/Application Support/flagpost"
	var shared := OS.get_environment("XDG_DATA_HOME")
	return (shared if shared != "" else home + "/.local/share") + "/flagpost"


static func project() -> String:
	return ProjectSettings.globalize_path("res://").trim_suffix("/")
