"""Links from an answer to the host's own pages."""

from urllib.parse import urlsplit


def check_link(href: str | None) -> None:
    if href is None:
        return
    if not isinstance(href, str) or urlsplit(href.strip()).scheme not in ("", "http", "https"):
        raise ValueError("href must be a path such as /sales, or an http: or https: URL")
