from integrations.database import Statement

# Read on every request and never cached, so that a revocation takes effect at once on every server.
FIND_CALLER = Statement("""
    SELECT credential.id, credential.organization_id, credential.owner_id, owner.app_id, credential.scopes,
           credential.rate_limit, credential.allowed_addresses, credential.revoked_at, credential.expires_at,
           token.retires_at, organization.rate_limit, organization.suspended
    FROM integrations_token token
    JOIN integrations_credential credential ON credential.id = token.credential_id
    JOIN integrations_organization organization ON organization.id = credential.organization_id
    LEFT JOIN integrations_owner owner ON owner.id = credential.owner_id
    WHERE token.digest = $1
""")
# A server whose clock is a minute behind adds to the count, so that it does not reset what the others have spent.
RESERVE_REQUESTS = Statement("""
    INSERT INTO integrations_usage AS usage (credential_id, minute, reserved, seen_at) VALUES ($1, $2, $3, $4)
    ON CONFLICT (credential_id) DO UPDATE SET
        reserved = excluded.reserved + CASE WHEN usage.minute IN (excluded.minute, excluded.minute + 1)
                                        THEN usage.reserved ELSE 0 END,
        minute = CASE WHEN usage.minute = excluded.minute + 1 THEN usage.minute ELSE excluded.minute END,
        seen_at = excluded.seen_at
    RETURNING reserved
""")
RESERVE_FOR_ORGANIZATION = Statement("""
    INSERT INTO integrations_organizationusage AS usage (organization_id, minute, reserved, day, requests)
    VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (organization_id, day) DO UPDATE SET
        reserved = excluded.reserved + CASE WHEN usage.minute IN (excluded.minute, excluded.minute + 1)
                                        THEN usage.reserved ELSE 0 END,
        minute = CASE WHEN usage.minute = excluded.minute + 1 THEN usage.minute ELSE excluded.minute END,
        requests = usage.requests + excluded.requests
    RETURNING reserved
""")
SPEND_NONCE = Statement("""
    INSERT INTO integrations_nonce (digest, request_digest, answer, spent_at, credential_id) VALUES ($1, $2, '', $3, $4)
    ON CONFLICT DO NOTHING RETURNING 1
""")
COUNT_REFUSALS = Statement("""
    INSERT INTO integrations_refusalcount AS counted (credential_id, minute, count) VALUES ($1, $2, $3)
    ON CONFLICT (credential_id, minute) DO UPDATE SET count = counted.count + excluded.count
""")
