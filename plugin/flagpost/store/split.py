"""Storing a wide folder's tree in pieces, so that an edit stores only the piece around it."""

from pyfastcdc import FastCDC

from flagpost.store.packer import Packer
from flagpost.store.packs import digest_of, split_record

_PIECE = 8 * 1024
LARGEST_WHOLE = 4 * _PIECE  # also the largest piece; a tree of some 600 names


def put_tree(packer: Packer, data: bytes) -> bytes:
    """Store an encoded tree, and return its digest, which is the same whether it is split or not.

    The pieces are put even if the store has the tree, since it may have lost one of them.
    """
    in_format_1 = packer.packs.catalog.needs_migration
    if len(data) <= LARGEST_WHOLE or in_format_1:
        return packer.put(data, compress=False)
    pieces = FastCDC(_PIECE, max_size=LARGEST_WHOLE).cut_buf(data)
    listed = b"".join(packer.put(piece.data, compress=False) for piece in pieces)
    piece_list = put_tree(packer, listed)  # a long list is split in its turn
    digest = digest_of(data)
    if not packer.has(digest):
        packer.append(digest, split_record(digest, piece_list))
    return digest
