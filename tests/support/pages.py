"""Reading rendered pages."""

import html
import re


def form_values(response):
    """What a browser would post from an admin form, untouched."""
    form = response.context["adminform"].form if "adminform" in response.context else response.context["form"]
    values = {field.name: field.value() for field in form}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.text)).split())
