import requests

from benchmarks.harness.instance import Instance

PASSWORD = "a benchmark's password"
_ADD_STAFF = f"""
from django.contrib.auth.models import User
from integrations.models import Organization
for organization in Organization.objects.all():
    organization.staff.add(User.objects.create_user(organization.slug, password={PASSWORD!r}, is_staff=True))
"""


def add_staff(instance: Instance) -> None:
    """Give each organization a member of staff whose user name is its slug."""
    instance.run("shell", "--command", _ADD_STAFF)


def sign_in(url: str, name: str, password: str = PASSWORD) -> requests.Session:
    session = requests.Session()
    session.get(f"{url}/admin/login/", timeout=60)
    post_form(session, f"{url}/admin/login/", username=name, password=password)
    if password == PASSWORD and "sessionid" not in session.cookies:
        raise RuntimeError(f"{name} could not sign in.")
    return session


def post_form(session: requests.Session, url: str, **form: object) -> requests.Response:
    return session.post(url, form | {"csrfmiddlewaretoken": session.cookies.get("csrftoken", "")}, timeout=120)
