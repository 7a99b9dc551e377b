from collections.abc import Mapping, Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest

Network = IPv4Network | IPv6Network


@lru_cache(maxsize=1024)
def parse_networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(word, strict=False) for word in text.replace(",", " ").split())


def is_within(address: str | None, networks: Sequence[Network]) -> bool:
    return address is not None and any(ip_address(address) in network for network in networks)


def client_address(request: HttpRequest) -> str | None:
    return address_in(request.META)


def address_in(environ: Mapping[str, Any]) -> str | None:
    """The nearest hop that is not a trusted proxy. The client could have forged any hop beyond that one."""
    hops = [hop for hop in environ.get("HTTP_X_FORWARDED_FOR", "").split(",") if hop]
    address = _normalized(environ.get("REMOTE_ADDR", ""))
    while hops and is_within(address, settings.TRUSTED_PROXIES):
        address = _normalized(hops.pop())
    return address


def _normalized(text: str) -> str | None:
    try:
        address = ip_address(text.strip().partition("%")[0])
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


def public_url(request: HttpRequest, path: str) -> str:
    """An absolute URL, for a link that will be opened somewhere else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def crosses_a_network_in_the_clear(request: HttpRequest) -> bool:
    address = client_address(request)
    return not request.is_secure() and address is not None and not ip_address(address).is_loopback
