"""Past a limit comes a quick refusal or a marked cut, and files work as people save them."""

import socket
import tracemalloc

import pytest

from flagpost import FlagpostError, api
from flagpost.assistants.reply import HEAD, TAIL
from flagpost.operations.turns.checkpoint import MAX_PROMPT
from flagpost.service import control, wire
from flagpost.service.remote import Remote
from flagpost.workspace.walk import MAX_DEPTH
from projects import posix_only

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"]


def as_saved(text, encoding):
    return (("\ufeff" if "16" in encoding else "") + text).encode(encoding)


@pytest.mark.parametrize("kind", [api.Send, api.Checkpoint])
def test_prompt_past_the_limit_is_refused_before_anything_is_saved(game, editor, kind):
    editor.type("a", "typed")
    with pytest.raises(FlagpostError, match=f"longer than {MAX_PROMPT:,} characters"):
        game.call(kind("x" * (MAX_PROMPT + 1)))
    assert (editor.calls, game.log()) == ([], [])


def test_prompt_at_the_limit_crosses_the_wire_whole(root):
    remote, text = Remote(root), "😀" * MAX_PROMPT
    remote.call(api.Send(text))
    assert [each.text == text for each in remote.call(api.Log()).messages] == [True]


@posix_only
def test_flood_of_output_keeps_both_ends_and_marks_the_cut_in_bounded_memory(game):
    flood = 50_000_000
    game.checkpoint()
    tracemalloc.start()
    try:
        sent = game.send(f"!printf start; yes | head -c {flood}; printf end")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    (part,) = game.log()[-1].reply
    mark = f"\n[… {flood + len('startend') - HEAD - TAIL:,} characters cut …]\n"
    head, tail = part.text.split(mark)
    assert (head[:5], len(head), tail[-3:], len(tail)) == ("start", HEAD, "end", TAIL)
    assert sent.outcome == "finished"
    assert peak < flood / 3


def test_endless_line_is_hung_up_on_and_the_service_keeps_serving(root):
    service, piece = control.start(root), b"x" * 2**20
    with (
        socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection,
        pytest.raises(ConnectionError),
    ):
        for _ in range(2 * wire.MAX_REQUEST // len(piece)):
            connection.sendall(piece)
    assert control.find_running(root) == service


def test_request_too_large_for_the_wire_is_refused_with_the_cause(root):
    with pytest.raises(FlagpostError, match="larger than 64 MB"):
        Remote(root).call(api.Send("x" * wire.MAX_REQUEST))


@posix_only
def test_folders_work_down_to_the_limit_and_deeper_ones_are_named_and_left_alone(game):
    deepest = "d/" * MAX_DEPTH
    game.write({f"{deepest}file": "1", f"{deepest}beyond/file": "1"})
    sent = game.call(api.Checkpoint())
    (skip,) = sent.skipped
    assert skip.path == f"{deepest}beyond"
    assert f"more than {MAX_DEPTH} folders deep" in skip.reason
    game.write({f"{deepest}file": "2", f"{deepest}beyond/file": "2"})
    assert [each.path for each in game.restore(sent.id).left_alone] == [skip.path]
    assert (game.read(f"{deepest}file"), game.read(f"{deepest}beyond/file")) == ("1", "2")
    assert game.call(api.Cleanup()).checkpoints == 0
    assert game.call(api.Verify()).problems == []


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ignore_file_works_however_it_was_saved(game, encoding, end):
    rules = end.join(["raw/", "# sources", "", "音楽/", "*.psd", "!keep.psd", ""])
    game.write(dict.fromkeys(["raw/a", "音楽/b", "c.psd", "keep.psd", "code"], ""))
    game.write({".flagpostignore": as_saved(rules, encoding)})
    assert game.covered() == {".flagpostignore", "keep.psd", "code"}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_mistake_in_the_ignore_file_is_named_by_its_line(game, encoding):
    game.write({".flagpostignore": as_saved("raw/\r\n\r\nAssets\\Big\r\n", encoding)})
    with pytest.raises(FlagpostError, match=r"line 3: .* write / between folders"):
        game.checkpoint()
