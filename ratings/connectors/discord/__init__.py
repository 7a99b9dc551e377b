from ratings.connectors.discord.http_api import (
    check_webhook_url,
    is_discord_host,
    refuses_message,
    request_url,
    user_agent,
    why_unusable,
)
from ratings.connectors.discord.messages import announces, as_message, is_told_with_its_match, message_for, names_in
