"""A program that answers as Godot 4 does when it loads a project."""

SOURCE = """#!/bin/sh
[ "$1" = --version ] && echo 4.1.stable && exit
case "$*" in *--import*) exit;; esac
echo $$ >> "$0.runs"
cd "$2"
for file in *.gd; do
  echo "flagpost-load:res://$file"
  grep -q hang "$file" && exec sleep 600
  grep -q crash "$file" && exit 1
  grep -n bad "$file" | while IFS=: read -r line text; do
    printf 'SCRIPT ERROR: %s\\n   at: GDScript::reload (res://%s:%s)\\n' "$text" "$file" "$line"
  done
done
echo flagpost-load:end
"""


def install(folder):
    """A line with "bad" in a script is an error. "hang" and "crash" do as they say."""
    program = folder / "godot4"
    program.write_text(SOURCE)
    program.chmod(0o755)
    return program


def runs(program):
    """The process ID of each load so far."""
    log = program.with_suffix(".runs")
    return [int(line) for line in log.read_text().split()] if log.exists() else []
