"""The fields by which a program reads and sets an assistant's options, and signs it in."""

import pytest

from flagpost import api
from flagpost.base.values import ProposedEdit

FIELDS = {
    api.SetOption: "id value",
    api.SignIn: "method environment",
    api.AssistantState: "modes mode options commands context sign_in_methods takes_images",
    api.AssistantOption: "id name category value choices description",
    api.SlashCommand: "name description hint",
    api.ContextUse: "used size cost currency",
    ProposedEdit: "path old new",
}


@pytest.mark.parametrize("struct", FIELDS)
def test_fields_keep_their_names(struct):
    assert set(FIELDS[struct].split()) <= set(struct.__struct_fields__)
