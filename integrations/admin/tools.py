"""A tool is an admin page whose form does one thing to one object."""

from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from integrations import database
from integrations.audit import Topic, actor_of, audit
from integrations.models import Role


class Tool(forms.Form):
    """The tool's page shows the subclass's docstring above the form."""

    slug: ClassVar[str]
    title: ClassVar[str]
    # By default it is the title.
    button: ClassVar[str] = ""
    template: ClassVar[str] = "admin/tool.html"
    # The least role that may use the tool. It is not inherited, and without it only superusers may.
    role: ClassVar[Role | None]
    # Let the server accept a request body that is over its usual size limit.
    takes_uploads: ClassVar[bool] = False
    # Shown when the tool no longer applies because its work is done, as after a double click.
    already_done: ClassVar[str] = ""

    def __init__(self, request: HttpRequest, target: Any) -> None:
        posted = request.method == "POST"
        super().__init__(request.POST if posted else None, request.FILES if posted else None)
        self.request = request
        self.target = target
        self.prepare()

    @classmethod
    def applies_to(cls, target: Any) -> bool:
        return True

    @classmethod
    def role_for(cls, target: Any, is_sending: bool) -> Role | None:
        role: Role | None = vars(cls).get("role")
        return role

    @classmethod
    def target_not_found(cls, request: HttpRequest, model: type[Model], pk: int) -> HttpResponseBase:
        raise Http404

    @property
    def intro(self) -> str:
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in (self.__doc__ or "").split("\n\n"))

    def prepare(self) -> None:
        """Add the fields that depend on the target."""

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


class DeletingTool(Tool):
    """A second click finds the target gone, and gets the same answer as the first."""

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
        return self._deleted(self.request, type(self.target), name)

    @classmethod
    def target_not_found(cls, request: HttpRequest, model: type[Model], pk: int) -> HttpResponseBase:
        # Only the user's own deletions count, so that nobody learns of another tenant's.
        deletion = LogEntry.objects.filter(
            user=request.user.pk,
            content_type=ContentType.objects.get_for_model(model, for_concrete_model=False),
            object_id=str(pk),
            action_flag=DELETION,
        ).first()
        if deletion is None:
            raise Http404
        return cls._deleted(request, model, deletion.object_repr)

    @staticmethod
    def _deleted(request: HttpRequest, model: type[Model], name: str) -> HttpResponseBase:
        options = model._meta
        messages.success(request, f"The {options.verbose_name} “{name}” is deleted.")
        return redirect(f"admin:{options.app_label}_{options.model_name}_changelist")
