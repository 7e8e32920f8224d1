"""Make the links of a document absolute, list or replace them, and check a static site."""

from ._native import Finding, Link, Report, Resolved, absolutize, check, links, map_links, resolve

__all__ = [
    "DocumentError",
    "Error",
    "Finding",
    "Link",
    "OptionsError",
    "Report",
    "Resolved",
    "SiteError",
    "UrlError",
    "absolutize",
    "check",
    "links",
    "map_links",
    "resolve",
]


class Error(Exception):
    """The base of this module's exceptions."""


class UrlError(Error, ValueError):
    """A text is not a URL, or not one that a document or a site can be served at."""


class OptionsError(Error, ValueError):
    """The arguments cannot work, or do not go together."""


class DocumentError(Error, ValueError):
    """A document is malformed or past a limit, or one of its links cannot be written."""


class SiteError(Error):
    """A directory cannot be checked, as when it holds no page."""
