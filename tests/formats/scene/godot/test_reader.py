"""Reading Godot's scenes, whole or damaged."""

import random

import pytest

from flagpost.base.task import Task
from flagpost.formats.scene import files
from flagpost.formats.scene.objects import MAX_DEPTH, MAX_SIZE, Unreadable
from godot_scenes import LEVEL, added, compared, edited, merge

ROOT = '[gd_scene format=3]\n[node name="R" type="Node"]\n'
PIECES = [
    *'"[](){}\n\r\\:;,/.&= ',
    *("", "", "1", '"."', "\udcff", "\0", "\n; note\n", "\n[resource]\n", ' parent="."'),
    *('SubResource("Circle_b")', ' instance=ExtResource("1_a")', " unique_id=1", ' index="0"'),
    *('\n[editable path="Player"]\n', ' node_paths=PackedStringArray("speed")'),
]


def read(data):
    return files.read(data, lambda _: None, Task())


def damaged(chance):
    lines = LEVEL.splitlines(True)
    if chance.random() < 0.5:
        line = chance.choice(lines)
        if chance.random() < 0.7:
            lines.remove(line)
        if chance.random() < 0.7:
            lines.insert(chance.randrange(len(lines)), line)
    text = "".join(lines)
    for _ in range(chance.randint(0, 2)):
        at = chance.randrange(len(text))
        at = chance.choice([at, max(text.find("]\n", at), 0), text.find("\n", at)])
        text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 3]) :]
    return text.encode(errors="surrogateescape")


def test_damaged_scenes_are_read_to_the_byte_or_refused(full_run):
    chance, readable = random.Random(0), [LEVEL.encode()]
    rounds = 3000 if full_run else 120
    other = edited(LEVEL, ("200", "350"), added('name="Hat" type="Node" parent="Player"'))
    for _ in range(rounds):
        data = damaged(chance)
        try:
            file = read(data)
        except Unreadable:
            continue
        assert file.style.encode(file.scene.document.text()) == data
        assert not compared(data, data).objects
        compared(LEVEL, data)
        versions = [data, chance.choice([other, chance.choice(readable)]), LEVEL]
        chance.shuffle(versions)
        result = merge(*versions, chance.choice(["mine", "checkpoint"]))
        assert read(result.data).engine if isinstance(result.data, bytes) else result.detail
        readable.append(data)
    assert len(readable) > rounds // 4


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (ROOT + 'a = "b\n', "a quote on line 3 has no partner"),
        (ROOT + "a = [1)\n", "a bracket on line 3 has no partner"),
        (ROOT + "<<<<<<< HEAD\n", "line 3 is neither a heading nor a property"),
        (ROOT + "[resource]\n", "line 3 begins a second main resource"),
        (ROOT + 'a"b = 1\n', "line 3 is neither a heading nor a property"),
        (ROOT + "[nod]\n", "line 3 is of no kind"),
        (ROOT + '[node parent="."]\n', "line 3 has no name"),
        (ROOT + '[sub_resource type="A" id=1]\n' * 2, "the id on line 4 is used twice"),
        (ROOT + "a = " + "[" * 10**6, f"nested more than {MAX_DEPTH} deep"),
        (ROOT + f'[node name="a" parent="{"a/" * 10**5}"]', f"nested more than {MAX_DEPTH} deep"),
        (
            ROOT + "".join(f'[node name="a" type="A" parent=".{"/a" * n}"]\n' for n in range(200)),
            f"nested more than {MAX_DEPTH} deep",
        ),
    ],
    ids=range(11),
)
def test_a_refusal_names_its_cause(text, why):
    with pytest.raises(Unreadable, match=why):
        read(text.encode())


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(Unreadable, match="larger than 64 MiB"):
        read(bytes(MAX_SIZE + 1))
