"""Decide which addresses a webhook may call.

Staff choose a webhook's URL, and they must not be able to reach the operator's own network through it.
"""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from integrations.addresses import Network, parse_networks
from integrations.refusal import UserError

NOT_PUBLIC = "This is not a public address. The operator can open its network with LADDERKEEP_WEBHOOK_NETWORKS."

[_NAT64, _IPV6_UNICAST] = parse_networks("64:ff9b::/96 2000::/3")
# Some versions of Python call these global. They are tunnels to other addresses, or a cloud's own services.
_ALSO_CLOSED = parse_networks("192.0.0.0/24 192.88.99.0/24 168.63.129.16/32 2001::/23 2002::/16 3fff::/20")


def may_call(text: str, opened: Sequence[Network]) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in opened):
        return True
    is_unicast = address in _IPV6_UNICAST if address.version == 6 else not address.is_multicast
    return is_unicast and address.is_global and not any(address in network for network in _ALSO_CLOSED)


def check_url(url: str, opened: Sequence[Network]) -> None:
    """Raise a UserError if a URL cannot be called. A host name is not looked up here, but for every connection."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_valid = False
    if not is_valid or len(url) > 2000 or not all("!" <= character <= "~" for character in url):
        raise UserError("A webhook's URL starts with https:// or http://, and has no spaces or accents.")
    if parts.username is not None:
        raise UserError("A webhook's URL cannot have a user name. Check the signature, or put a token in its path.")
    with suppress(ValueError):
        if not may_call(parts.hostname or "", opened):
            raise UserError(NOT_PUBLIC)
