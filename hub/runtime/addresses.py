"""Checking the hosts and URLs that settings and requests give. No message quotes one, since it may hold a password."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

_NAME = re.compile(r"[\w-]+(\.[\w-]+)*\.?")
_AUTHORITY = re.compile(r"(?:\[(?P<ip>[^\]]+)\]|(?P<name>[^:\[\]]+))(?::(?P<port>[0-9]{1,5}))?")
_USUAL_PORTS = {"http": 80, "https": 443}


def is_host(text: str) -> bool:
    """A name or an IP address."""
    try:
        text.encode("idna")
        return bool(_NAME.fullmatch(text) or (text.isprintable() and ipaddress.IPv6Address(text)))
    except ValueError:
        return False


def is_authority(text: str) -> bool:
    """A host with or without a port, as in a URL or a `Host` header."""
    found = _AUTHORITY.fullmatch(text) if len(text) <= 300 else None
    return bool(found and is_host(found["ip"] or found["name"]) and 0 < int(found["port"] or 1) <= 65535)


def split(url: str, *schemes: str, may_name_user: bool = False) -> SplitResult:
    if not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ValueError(f"give a URL that begins with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    if not url.isprintable() or "?" in url or "#" in url:
        raise ValueError("give a URL with no query, fragment or control character")
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = None
    if not (parts and is_authority(parts.netloc.rpartition("@")[2])):
        raise ValueError("give a URL with a host's name or address, and a port from 1 to 65535 if any")
    if "@" in parts.netloc and not may_name_user:
        raise ValueError("give a URL with no user or password")
    return parts


def base(url: str) -> str:
    """An address that paths are appended to."""
    split(url, "http", "https")
    if re.search(r'[ "<>\\]', url):
        raise ValueError("give a URL with no space, quotation mark, angle bracket or backslash")
    return url.rstrip("/")


def origin(url: str) -> str:
    """As a browser sends it: in ASCII and lower case, and without its scheme's usual port."""
    parts = split(url, "http", "https")
    if parts.path.strip("/"):
        raise ValueError("give origins such as https://app.example, with no path")
    if not parts.netloc.isascii():
        raise ValueError("give each origin's host in ASCII, as in xn--bcher-kva.example")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(f':{_USUAL_PORTS[parts.scheme]}')}"


def host_and_port(text: str) -> str:
    if not (is_authority(text) and text.isascii() and re.search(r":[0-9]+$", text)):
        raise ValueError("give each as host:port in ASCII, such as hooks.example:443")
    host, _, port = text.lower().rpartition(":")
    return f"{host}:{int(port)}"
