from integrations.models.credentials import (
    DEFAULT_RATE_LIMIT,
    EXPIRY_WARNING,
    Credential,
    Nonce,
    OrganizationUsage,
    RefusalCount,
    RefusedRequest,
    Scope,
    Token,
    Usage,
    validate_networks,
)
from integrations.models.members import AuditEntry, Invitation, Membership, Role
from integrations.models.tenants import App, Installation, Organization, Owner, Server, Tombstone
