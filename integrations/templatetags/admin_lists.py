"""An admin list with labels, which let a phone show each row as a block."""

from typing import Any

from django import template
from django.contrib.admin.templatetags.admin_list import result_list
from django.contrib.admin.views.main import ChangeList
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import capfirst

register = template.Library()


@register.inclusion_tag("admin/change_list_results.html")
def labelled_result_list(changelist: ChangeList) -> dict[str, Any]:
    """Render Django's table, with each column's heading as the `data-label` of its cells."""
    context: dict[str, Any] = result_list(changelist)
    headings = [capfirst(header["text"]) for header in context["result_headers"]]
    for row in context["results"]:
        row[:] = map(_labelled, row, headings)
    return context


def _labelled(cell: SafeString, heading: str) -> SafeString:
    # The row's link is a <th>, which serves as the block's title and needs no label.
    if not cell.startswith("<td"):
        return cell
    return format_html('<td data-label="{}"{}', heading, SafeString(cell.removeprefix("<td")))
