"""Fetching both decoded versions of an asset. All of this runs on a worker."""

from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from flagpost.api import DecodeAsset
from flagpost.base.decoded import Decoded
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.bridge import Call


def decode(call: Call, requests: list[DecodeAsset | Decoded]) -> list[Decoded]:
    """Decode several versions at once, and draw meshes with one camera that fits them all.

    A version that is already `Decoded` is passed through.
    """

    def fetch(request: DecodeAsset | Decoded) -> Decoded:
        try:
            return request if isinstance(request, Decoded) else call(request).decoded
        except Cancelled:
            raise
        except FlagpostError as error:
            return Decoded(problem=str(error))

    with ThreadPoolExecutor(len(requests)) as pool:
        versions = list(pool.map(fetch, requests))
        boxes = [each.bounds for each in versions if each.bounds]
        frame = (
            [min(axis) for axis in zip(*(low for low, _ in boxes), strict=True)],
            [max(axis) for axis in zip(*(high for _, high in boxes), strict=True)],
        )
        again = [
            replace(request, frame=frame)
            if isinstance(request, DecodeAsset) and version.bounds not in (None, frame)
            else version
            for request, version in zip(requests, versions, strict=True)
        ]
        return list(pool.map(fetch, again))
