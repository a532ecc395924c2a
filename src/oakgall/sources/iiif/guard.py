"""Where a request may go. What a stranger wrote must not reach the user's files or own network."""

import socket
import urllib.request
from functools import lru_cache
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from oakgall.errors import InputError
from oakgall.sources.iiif.errors import ServerError

IPAddress = IPv4Address | IPv6Address

TIMEOUT = httpx.Timeout(120, connect=15)  # seconds of silence; a server may first decode a large master
_HOLDS_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"), ip_network("::/96"))


def web_address(address: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(address) if base else httpx.URL(address)
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise ValueError
    except (httpx.InvalidURL, ValueError) as error:
        raise InputError(
            f"{address!r} is not a web address. IIIF is read over http and https only, and a manifest "
            "may not name a local file."
        ) from error
    if url.userinfo:
        raise InputError(f"An address at {url.host} holds a user's name or password. Give it without them.")
    return url


def permitted_ips(url: httpx.URL, private: bool) -> list[IPAddress]:
    """Return the host's IP addresses that may be reached: the public ones, and perhaps the `private` ones."""
    try:
        ips = [ip_address(ip) for ip in resolve(url.raw_host.decode("ascii"))]
    except (OSError, UnicodeError) as error:
        raise httpx.ConnectError("no server of that name was found") from error
    # Link-local IP addresses are where a cloud machine hands out its credentials, and never hold a library.
    permitted = [ip for ip in ips if is_public(ip) or (private and not _inner(ip).is_link_local)]
    if not permitted:
        raise ServerError(
            f"{url.host} is a private address, and is barred. A public server or a manifest file may name "
            "only public ones. If the server is your own, give the manifest by its address there."
        )
    return permitted


def is_public(ip: IPAddress) -> bool:
    inner = _inner(ip)
    return inner.is_global and not (inner.is_multicast or getattr(inner, "is_site_local", False))


def send(url: httpx.URL, ips: list[IPAddress], accept: str) -> tuple[httpx.Response, IPAddress]:
    """Ask the first of these IP addresses that answers. A second look-up of the name could give another."""
    headers = {"Host": url.netloc.decode("ascii"), "Accept": accept}
    name = url.raw_host.decode("ascii")
    for ip in ips:
        proxy = _proxy(url) if is_public(ip) else None
        client = _client(name, proxy)
        target = url if proxy else url.copy_with(host=str(ip))
        request = client.build_request("GET", target, headers=headers, extensions={"sni_hostname": name})
        try:
            return client.send(request, stream=True), ip
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failure = error
    raise failure


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(place[0]) for *_, place in found))


def transport(proxy: str | None) -> httpx.BaseTransport:
    return httpx.HTTPTransport(proxy=proxy)


@lru_cache(maxsize=16)
def _client(host: str, proxy: str | None) -> httpx.Client:
    """Return a client for one name, since names that share an IP address must not share a TLS connection."""
    headers = {"User-Agent": f"oakgall/{version('oakgall')}", "Accept-Encoding": "gzip"}
    return httpx.Client(transport=transport(proxy), headers=headers, timeout=TIMEOUT)


def _proxy(url: httpx.URL) -> str | None:
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or urllib.request.proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _inner(ip: IPAddress) -> IPAddress:
    """Return the IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(ip, IPv4Address) or ip.is_loopback:
        return ip
    if any(ip in network for network in _HOLDS_IPV4):
        return IPv4Address(int(ip) & 0xFFFFFFFF)
    return ip.sixtofour or ip
