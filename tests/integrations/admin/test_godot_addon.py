from io import BytesIO
from zipfile import ZipFile

from tests.support.admin import credential_url
from tests.support.pages import form_values


def test_a_new_tokens_page_offers_the_addon(lobby, staff):
    url = credential_url(lobby, "rotate")
    assert 'href="/admin/godot-addon/"' in staff.post(url, form_values(staff.get(url))).text
    with ZipFile(BytesIO(staff.get("/admin/godot-addon/").getvalue())) as archive:
        assert archive.read("addons/ladderkeep/ladderkeep.gd").startswith(b"class_name Ladderkeep\n")
