"""Importing these modules registers their pages with the admin."""

from integrations.admin import credentials, members, organizations, users
