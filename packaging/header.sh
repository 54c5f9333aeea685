#!/bin/sh
# Flagpost. This file unpacks itself once, and from then on runs what it unpacked.
# Hooks and the menu entry name that folder, so every version unpacks to the same one.
set -eu
top=${XDG_DATA_HOME:-$HOME/.local/share}/flagpost-program
program=$top/program
notes=

is_unpacked() {
    [ -e "$program/build-@BUILD@" ]
}

unpack() {
    is_unpacked && return  # by another run, while this one waited for the lock
    echo "Unpacking Flagpost into $top. This happens once." >&2
    rm -rf "$top/new" "$top/old"
    mkdir "$top/new"
    # With -m the files get a new time, which is what tells this build's service from another's.
    if ! tail -n +@FIRST_LINE@ "$0" | tar -xmzf - -C "$top/new"; then
        rm -rf "$top/new"
        echo "Flagpost could not unpack itself: the disk is full, or the download is damaged." >&2
        exit 1
    fi
    if ! "$top/new/bin/python3" -c 'import sqlite3, shiboken6'; then
        rm -rf "$top/new"
        echo "This Flagpost needs Linux on x86-64, with glibc 2.34 or later." >&2
        exit 1
    fi
    sync -f "$top/new"
    : >"$top/new/build-@BUILD@"
    [ ! -e "$program" ] || mv "$program" "$top/old"
    mv "$top/new" "$program"
    rm -rf "$top/old"
    notes=$("$program/bin/python3" -P -m flagpost.cli.installation </dev/null 2>&1 9>&-) || true
    [ -z "$notes" ] || printf '%s\n' "$notes" >&2
}

if ! is_unpacked; then
    mkdir -p "$top"
    { flock 9 && unpack; } 9>"$top/lock"
fi
# A double click gives no terminal, or one in this file's folder. From home, the start page opens.
if [ $# = 0 ] && { [ ! -t 0 ] || [ . -ef "${0%/*}" ]; }; then
    cd "$HOME"
    [ -z "$notes" ] || exec "$program/bin/python3" -P -m flagpost_ui --say="$notes"
fi
exec "$program/bin/python3" -P -m flagpost "$@"
