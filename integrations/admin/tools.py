"""A tool is an admin page whose form does one thing to one object."""

from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import DELETION, LogEntry
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from integrations import database
from integrations.admin.stale_forms import SEEN, digest
from integrations.audit import Topic, actor_of, audit
from integrations.models import Role
from integrations.refusal import UserError
from integrations.tenancy import has_role


class Tool(forms.Form):
    """The tool's page shows the subclass's docstring above the form."""

    # Templates use the class itself, for its title and its purpose.
    do_not_call_in_templates = True
    slug: ClassVar[str]
    title: ClassVar[str]
    # By default it is the title.
    button: ClassVar[str] = ""
    template: ClassVar[str] = "admin/tool.html"
    # The least role that may use the tool. It is not inherited, and without it only superusers may.
    role: ClassVar[Role | None]
    # Let the server accept a request body that is over its usual size limit.
    takes_uploads: ClassVar[bool] = False
    # Shown when the tool no longer applies because its work is done, as in another tab.
    already_done: ClassVar[str] = ""
    # Its button stands apart from the others, because it cannot be undone.
    is_dangerous: ClassVar[bool] = False

    def __init__(self, request: HttpRequest, target: Any) -> None:
        posted = request.method == "POST"
        super().__init__(request.POST if posted else None, request.FILES if posted else None)
        self.request = request
        self.target = target
        self._seen = request.POST.get(SEEN, "")
        self.prepare()

    @classmethod
    def applies_to(cls, target: Any) -> bool:
        return True

    @classmethod
    def role_for(cls, target: Any, is_sending: bool) -> Role | None:
        role: Role | None = vars(cls).get("role")
        return role

    @classmethod
    def paragraphs(cls) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in (cls.__doc__ or "").split("\n\n")]

    @classmethod
    def purpose(cls) -> str:
        return cls.paragraphs()[0]

    @classmethod
    def is_offered(cls, request: HttpRequest, target: Any) -> bool:
        return has_role(request, cls.role_for(target, is_sending=False), target) and cls.applies_to(target)

    @property
    def intro(self) -> str:
        return "\n\n".join(self.paragraphs())

    def prepare(self) -> None:
        """Add the fields that depend on the target."""

    def relied_on(self) -> object:
        """Return what the form's user relies on. If that changes while the form is open, they are asked first."""
        return [self.get_initial_for_field(field, name) for name, field in self.fields.items()]

    def describe_change(self) -> str:
        return ""

    def seen_input(self) -> str:
        return forms.HiddenInput().render(SEEN, self._seen or digest(self.relied_on()))

    def check_is_current(self) -> None:
        if self._seen and self._seen != digest(self.relied_on()):
            self._seen = ""
            raise UserError(
                f"This has changed since you opened the form, so nothing was done. {self.describe_change()} "
                "Send the form again if you still mean it."
            )

    def refuse(self, message: str) -> None:
        self.add_error(None, message)

    def log(self, message: str) -> None:
        model_admin: Any = admin.site.get_model_admin(type(self.target))
        model_admin.log_change(self.request, self.target, message)
        self.audit(model_admin.audit_topic, f"The {self.target._meta.verbose_name} “{self.target}”: {message}")

    def audit(self, topic: str, text: str) -> None:
        audit(self.target, actor_of(self.request), topic, text)

    def run(self) -> HttpResponseBase:
        raise NotImplementedError


class Page(Tool):
    """A page about one object, with no form. Every member may read it."""

    @classmethod
    def role_for(cls, target: Any, is_sending: bool) -> Role | None:
        return Role.OWNER if is_sending else Role.VIEWER

    def is_valid(self) -> bool:
        return False


class DeletingTool(Tool):
    is_dangerous = True
    title = "Delete"
    button = "Delete for good"

    def delete(self) -> None:
        raise NotImplementedError

    def run(self) -> HttpResponseBase:
        name = str(self.target)
        with database.write():
            LogEntry.objects.log_actions(self.request.user.pk or 0, [self.target], DELETION)
            self.audit(Topic.DELETIONS, f"Deleted the {self.target._meta.verbose_name} “{name}”.")
            self.delete()
        options = self.target._meta
        messages.success(self.request, f"The {options.verbose_name} “{name}” is deleted.")
        return redirect(f"admin:{options.app_label}_{options.model_name}_changelist")
