"""Numbered properties, whose edits must follow an entry and not its number."""

from godot_values import clashes, merged, node, resource, rows


def animation(**tracks):
    lines = []
    for number, (name, value) in enumerate(tracks.items()):
        lines += [
            f'tracks/{number}/type = "value"',
            f'tracks/{number}/path = NodePath("Hero:{name}")',
            f'tracks/{number}/keys = {{\n"times": PackedFloat32Array(0, 0.5),\n'
            f'"transitions": PackedFloat32Array(1, 1),\n"values": [0, {value}]\n}}',
        ]
    return resource("Animation", *lines)


def menu(*texts):
    items = [f'item_{number}/text = "{text}"' for number, text in enumerate(texts)]
    return node(f"item_count = {len(texts)}", *items, type="PopupMenu")


def test_key_is_shown_by_its_track_and_time():
    found = rows(animation(frame=1), animation(frame=2))
    assert found == [("track Hero:frame/keys", "0.5 s: 1", "0.5 s: 2")]


def test_track_added_first_is_one_row():
    ((field, old, _),) = rows(animation(frame=1, skew=2), animation(scale=3, frame=1, skew=2))
    assert (field, old) == ("track Hero:scale", None)


def test_edit_follows_a_track_that_was_renumbered():
    base, edited, shorter = (
        animation(frame=1, skew=2),
        animation(frame=1, skew=9),
        animation(skew=2),
    )
    assert merged(base, edited, shorter) == merged(base, shorter, edited) == animation(skew=9)


def test_tracks_that_both_add_get_a_number_each():
    result = merged(animation(frame=1), animation(frame=1, skew=2), animation(scale=3, frame=1))
    assert result == animation(scale=3, frame=1, skew=2)


def test_removed_track_clashes_with_an_edit_to_it():
    found = clashes(animation(frame=1, skew=2), animation(frame=5, skew=2), animation(skew=2))
    assert [(field, theirs) for field, _, theirs in found] == [("track Hero:frame", None)]


def test_menu_item_and_its_count_are_one_row():
    found = rows(menu("Open", "Quit"), menu("New", "Open", "Quit"))
    assert found == [("item_0", None, 'text = "New"')]


def test_menu_items_merge_while_they_keep_their_places():
    result = merged(menu("Open", "Quit"), menu("Load", "Quit"), menu("Open", "Exit"))
    assert result == menu("Load", "Exit")


def test_edit_never_lands_on_the_item_that_took_its_number():
    base = menu("Open", "Quit")
    edited = base + "item_1/disabled = true\n"
    assert len(clashes(base, edited, menu("New", "Open", "Quit"))) == 1
    assert len(clashes(base, edited, menu("Quit", "Open"))) == 1


def test_menu_grows_beside_an_edit_to_an_item_that_stays_in_place():
    def greyed(text):
        return text.replace('"Open"\n', '"Open"\nitem_0/disabled = true\n')

    base, longer = menu("Open", "Quit"), menu("Open", "Save", "Quit")
    assert (
        merged(base, greyed(base), longer) == merged(base, longer, greyed(base)) == greyed(longer)
    )


def test_items_that_both_add_clash_as_their_ids_might():
    assert len(clashes(menu("Open"), menu("Open", "Save"), menu("Open", "Quit"))) == 1
