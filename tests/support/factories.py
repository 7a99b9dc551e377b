import factory
from django.contrib.auth.models import User

from integrations.models import App, Organization, Server


class OrganizationFactory(factory.django.DjangoModelFactory):
    slug = factory.Sequence("org-{}".format)
    name = factory.SelfAttribute("slug")

    class Meta:
        model = Organization


class AppFactory(factory.django.DjangoModelFactory):
    organization = factory.SubFactory(OrganizationFactory)
    slug = factory.Sequence("app-{}".format)
    name = factory.SelfAttribute("slug")

    class Meta:
        model = App


class ServerFactory(AppFactory):
    app = factory.SubFactory(AppFactory)
    organization = factory.SelfAttribute("app.organization")

    class Meta:
        model = Server


class StaffFactory(factory.django.DjangoModelFactory):
    username = factory.Sequence("staff-{}".format)
    password = factory.django.Password("correct horse")
    is_staff = True

    class Meta:
        model = User
