import gzip
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import zstandard
from PIL import Image

import small_assets as assets
from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import Cancelled
from flagpost.formats.assets import isolated
from flagpost.formats.format import Source
from flagpost.operations.review import decode_asset
from flagpost.runtime import asset_cache

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
SAMPLES = {
    "a.wav": assets.wav(0.1),
    "a.glb": assets.glb(),
    "a.psd": assets.psd(RED[:3]),
    "a.tif": assets.saved("TIFF", RED),
    "a.dds": assets.saved("DDS", RED),
    "a.blend": assets.blend(b"BLENDER-v304"),
}


def decode(game, files, path=None):
    game.write(files)
    span = api.Span(game.checkpoint())
    return game.call(api.DecodeAsset(span, "old", path or next(iter(files)))).decoded


def pixel(decoded, at=(0, 0), view=0):
    with Image.open(decoded.files[view]) as image:
        return image.getpixel(at)


def stand_in(monkeypatch, code):
    monkeypatch.setattr(isolated, "_COMMAND", (sys.executable, "-c", code))


def test_sound_has_its_length_peak_outline_and_samples_and_is_decoded_once(game, monkeypatch):
    sound = assets.wav(0.5, channels=2)
    decoded = decode(game, {"é/Hit.WAV": sound})
    assert decoded.facts == {
        "Length": "0:00.500",
        "Channels": "Stereo",
        "Sample rate": "8,000 Hz",
        "Peak": "-6.0 dB",
    }
    assert (decoded.waveform.outline[0][1], decoded.waveform.outline[-1][1] < 0.01) == (0.5, True)
    assert Path(decoded.files[0]).read_bytes() == sound[44:]
    stand_in(monkeypatch, "raise SystemExit(1)")
    assert decode(game, {"same.wav": sound}) == decoded


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.psd", "a.tif", "a.dds"])
def test_texture_has_its_pixels(game, name):
    assert pixel(decode(game, {name: SAMPLES[name]})) == RED


@pytest.mark.slow
def test_height_map_is_not_clipped_to_white(game):
    assert pixel(decode(game, {"a.tiff": assets.saved("TIFF", 16384, "I;16")})) == (64, 64, 64, 255)


@pytest.mark.slow
@pytest.mark.parametrize("layer", ["", "View.Combined."])
def test_exr_is_tone_mapped(game, tmp_path, layer):
    import numpy as np
    import OpenEXR

    values = {"R": 1000, "G": 1, "B": float("nan")}
    channels = {layer + name: np.full((2, 4), value, np.float32) for name, value in values.items()}
    OpenEXR.File({}, channels).write(str(tmp_path / "made.exr"))
    decoded = decode(game, {"sky.exr": (tmp_path / "made.exr").read_bytes()})
    assert (pixel(decoded), decoded.facts["Brightest value"]) == ((255, 186, 0, 255), "1000")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "pack", "version"),
    [
        (b"BLENDER-v279", gzip.compress, "2.79"),
        (b"BLENDER-v304", bytes, "3.4"),
        (
            b"BLENDER17-01v0500",
            lambda b: zstandard.compress(b[:9]) + zstandard.compress(b[9:]),
            "5.0",
        ),
    ],
)
def test_blend_has_its_thumbnail_upright_at_any_size(game, monkeypatch, header, pack, version):
    monkeypatch.setattr(decode_asset, "MAX_BYTES", 1)
    decoded = decode(game, {"a.blend": pack(assets.blend(header))})
    assert (pixel(decoded), pixel(decoded, (0, 1))) == (RED, BLUE)
    assert decoded.facts == {"Saved by": f"Blender {version}"}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_obj_takes_its_materials_from_the_same_checkpoint(game, encoding):
    files = {
        "m/a.obj": assets.obj(2, "..\\my paint.mtl"),
        "my paint.mtl": "newmtl paint\nKd 1 0 0\n",
    }
    red = decode(
        game, {p: text.replace("\n", "\r\n").encode(encoding) for p, text in files.items()}
    )
    assert red.facts == {
        "Meshes": "1",
        "Triangles": "2",
        "Vertices": "4",
        "Size": "2 × 2 × 0",
        "Materials": "1",
        "Material “paint”": "#ff0000",
    }
    blue = decode(game, {"my paint.mtl": "newmtl paint\nKd 0 0 1\n"}, "m/a.obj")
    assert pixel(red, (320, 320))[0] > 100 > pixel(blue, (320, 320))[0]


@pytest.mark.slow
def test_gltf_and_glb_place_each_instance(game):
    text = decode(game, {"a.gltf": assets.gltf("my%20data.bin"), "my data.bin": assets.CORNERS})
    assert (text.facts["Triangles"], text.facts["Size"]) == ("2", "5 × 1 × 0")
    assert decode(game, {"a.glb": assets.glb()}).facts == text.facts


@pytest.mark.slow
def test_mesh_reads_no_file_outside_the_checkpoint(game, tmp_path):
    (outside := tmp_path / "outside.mtl").write_text("newmtl paint\nKd 1 0 0\n")
    decoded = decode(game, {"a.obj": assets.obj(1, outside)})
    assert decoded.facts["Missing"] == str(outside)
    assert "#ff0000" not in decoded.facts.values()
    assert "data is in ../a.bin" in decode(game, {"a.gltf": assets.gltf("../a.bin")}).problem


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        *((name, data[:30], "damaged") for name, data in SAMPLES.items()),
        *((f"a.{ending}", b"\0junk" * 20, "damaged") for ending in ("fbx", "exr", "ogg", "mp3")),
        ("a.obj", b"", "empty"),
        ("a.fbx", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.psd", assets.psd(RED[:3], (30_000, 30_000)), "30000 × 30000"),
        ("a.blend", assets.blend(b"BLENDER-v304", thumbnail=False), "without a thumbnail"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_file_that_cannot_be_shown_gets_the_reason(game, name, data, problem):
    decoded = decode(game, {name: data})
    assert problem in decoded.problem
    assert not decoded.files


@pytest.mark.parametrize(
    ("code", "limit", "problem"),
    [
        ("import os; os._exit(139)", {}, "damaged"),
        ("import time; time.sleep(60)", {"MAX_SECONDS": 0}, "seconds"),
        ("import time; time.sleep(60)", {"MAX_MEMORY": 1}, "memory"),
    ],
)
def test_decoder_that_dies_hangs_or_swells_gives_a_summary(game, monkeypatch, code, limit, problem):
    stand_in(monkeypatch, code)
    for name, value in limit.items():
        monkeypatch.setattr(isolated, name, value)
    assert problem in decode(game, {"a.fbx": "x"}).problem


def test_decoder_is_cancelled(tmp_path, monkeypatch):
    stand_in(monkeypatch, "import time; time.sleep(600)")
    (cancel := threading.Event()).set()
    with pytest.raises(Cancelled):
        isolated.decode(tmp_path, Source(Path("a.fbx")), Task(cancel=cancel))


def test_file_past_the_limit_is_not_read(game, monkeypatch):
    monkeypatch.setattr(decode_asset, "MAX_BYTES", 10)
    assert decode(game, {"a.wav": SAMPLES["a.wav"]}).problem == "This file is too large to show."


@pytest.mark.slow
def test_cache_is_bounded_and_safe_to_lose(game, monkeypatch):
    first = Path(decode(game, {"a.psd": SAMPLES["a.psd"]}).files[0])
    first.unlink()
    assert pixel(decode(game, {}, "a.psd")) == RED
    shutil.rmtree(first.parents[1])
    assert pixel(decode(game, {}, "a.psd")) == RED
    monkeypatch.setattr(asset_cache, "MAX_SIZE", 1)
    monkeypatch.setattr(asset_cache, "_IN_USE", -1)
    last = Path(decode(game, {"a.dds": SAMPLES["a.dds"]}).files[0])
    assert list(first.parents[1].iterdir()) == [last.parent]


@pytest.mark.slow
@pytest.mark.fresh_processes
@pytest.mark.parametrize("entry", [["flagpost", "status"], ["flagpost.service", "missing"]])
def test_command_and_service_import_no_decoder(root, entry):
    code = (
        "import atexit, runpy, sys\n"
        "atexit.register(lambda: print(*(name for name in sys.modules if sys.modules[name])))\n"
        "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    )
    ran = subprocess.run([sys.executable, "-c", code, *entry], cwd=root, capture_output=True)
    loaded = set(ran.stdout.decode().split())
    assert "sqlite_utils" in loaded
    assert not {"numpy", "miniaudio", "assimp_py", "OpenEXR", "PIL"} & loaded
