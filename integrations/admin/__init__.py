from integrations.admin import credentials, organizations, users

__all__ = ["credentials", "organizations", "users"]
