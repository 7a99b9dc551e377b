import segno
from django.utils.safestring import SafeString


def qr_code(text: str, title: str) -> SafeString:
    """Draw the code in black on white whatever the theme, because cameras read that best."""
    return SafeString(segno.make_qr(text).svg_inline(light="#fff", omitsize=True, title=title))
