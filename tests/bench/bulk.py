"""Times a large scene beside libyaml, and first checkpoints beside bare trials. It needs Linux."""

import argparse
import multiprocessing
import os
import shutil
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median

import samples
import scenes
import yaml
import zstandard
from blake3 import blake3
from peers import Flagpost
from pyfastcdc import FastCDC
from report import Report, seconds
from run import MB, settle, timed

from flagpost.store.files import CHUNK, SMALL
from flagpost.store.packer import NORMAL, QUICK
from flagpost.workspace.scanner import COMPRESSED_MEDIA

SCENE_GOAL = 5


def parse_by_libyaml(size, as_events):
    """CPU seconds. Unity declares its tags for the first document only, which libyaml refuses."""
    data = scenes.generate("Unity", size).replace(b"--- !u!", b"--- !")
    began = time.process_time()
    if as_events:
        assert sum(1 for _ in yaml.parse(data, yaml.CSafeLoader))
    else:
        assert yaml.CSafeLoader(data).raw_parse()
    return time.process_time() - began


def scene_rows(report, size, rounds):
    times = defaultdict(list)
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for _ in range(rounds):
            times["bare"].append(pool.apply(parse_by_libyaml, (size, False)))
            times["events"].append(pool.apply(parse_by_libyaml, (size, True)))
            for work in ("Compare", "Merge"):
                case = "Unity", size, work
                times[work].append(pool.apply(scenes.measure, case)[0])
                times[work, "adds"].append(pool.apply(scenes.measure, case, {"adds": True})[0])
    bare, events = median(times["bare"]), median(times["events"])
    for work, name in (("Compare", "Diff"), ("Merge", "Merge")):
        took, adding = median(times[work]), median(times[work, "adds"])
        report.plain(
            f"{name} of a {size / 1e6:g} MB Unity scene",
            f"{seconds(took)}: {took / bare:.1f}x libyaml's bare parse ({seconds(bare)}), "
            f"{took / events:.1f}x its events in Python ({seconds(events)}). "
            f"With objects added, {seconds(adding)}: {adding / bare:.1f}x",
            f"at most {SCENE_GOAL}x the bare parse",
            took <= SCENE_GOAL * bare,
        )


def fixed_pieces(file):
    while data := file.read(CHUNK):
        yield data


def chunks(file):
    """What the store's format adds: a large file is cut by content, and also hashed whole."""
    if os.fstat(file.fileno()).st_size <= SMALL:
        yield file.read()
        return
    whole = blake3()
    for chunk in FastCDC(CHUNK).cut_stream(file):
        whole.update(chunk.data)
        yield chunk.data


def store_barely(paths, target, cut):
    """Read, cut, hash, compress, write and sync on every core, with no walk, index or tree."""
    waiting, lock = iter(paths), threading.Lock()

    def drain(pack):
        normal, quick = (zstandard.ZstdCompressor(level=level) for level in (NORMAL, QUICK))
        for path in waiting:
            compressor = quick if path.suffix in COMPRESSED_MEDIA else normal
            with open(path, "rb", buffering=0) as file:
                for data in cut(file):
                    record = blake3(data).digest() + compressor.compress(data)
                    with lock:
                        pack.write(record)

    with open(target, "wb", buffering=MB) as pack, ThreadPoolExecutor() as pool:
        for worker in [pool.submit(drain, pack) for _ in range(os.cpu_count())]:
            worker.result()
        pack.flush()
        os.fsync(pack)


def first_row(name, root, scratch):
    paths = [path for path in samples.files(root) if not path.is_symlink()]
    settle()
    times = {}
    for trial, cut in (("a bare trial", fixed_pieces), ("one that chunks", chunks)):
        times[trial] = timed(store_barely, paths, scratch / "bare", cut)
        (scratch / "bare").unlink()
    with closing(Flagpost(root)) as own:
        os.sync()
        took = timed(own.snapshot)
    floors = [f"{took / bare:.1f}x {trial} ({seconds(bare)})" for trial, bare in times.items()]
    print(f"{name}: {seconds(took)}", *floors, sep=", ", flush=True)
    return {"Flagpost": took, **times}


def growth_rows(sizes, scratch):
    runs = []
    for size in sizes:
        root = samples.large(scratch / "huge", size * MB)
        runs.append(first_row(f"First checkpoint, one file of {size:,} MiB", root, scratch))
        shutil.rmtree(root)
    small, large = runs
    growth = [f"{name} {large[name] / small[name]:.1f}x" for name in small]
    print(f"Ten times the file size: {', '.join(growth)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark works")
    parser.add_argument("--only", nargs="+", choices=("scene", "first", "huge"))
    options = parser.parse_args()
    parts, tiny = options.only or ("scene", "first", "huge"), options.tiny
    if "scene" in parts:
        scene_rows(Report(), 1e5 if tiny else 1e7, 1 if tiny else 3)
    with samples.scratch_home() as scratch:
        if "first" in parts:
            root = scratch / "real"
            if tiny:
                samples.many(root, 200)
            else:
                shutil.copytree(samples.real(), root, symlinks=True)
            first_row("First checkpoint, REAL", root, scratch)
        if "huge" in parts:
            growth_rows((1, 10) if tiny else (820, 8200), scratch)


if __name__ == "__main__":
    main()
