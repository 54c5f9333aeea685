import socket

import pytest

from flagpost import api
from flagpost.base.values import Change
from flagpost.service import wire


@pytest.mark.parametrize("name", ["plain", "é😀", "caf\udce9", "half \ud83d"], ids=ascii)
def test_answer_arrives_with_any_file_name(name):
    answer = api.Changes([Change(name, "added", False)])
    service, client = socket.socketpair()
    with client:
        with service:
            service.sendall(wire.line(answer))
        assert list(wire.answers(client, None)) == [answer]
