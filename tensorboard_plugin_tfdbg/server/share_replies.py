"""The JSON of the routes behind the page's Share menu."""

from __future__ import annotations

import msgspec

from ..sharing.contents import AccountEntry


class SharePreview(msgspec.Struct, frozen=True, kw_only=True):
    """GET share/preview?run=&form=markdown|report|pack[&no_source=1&no_values=1&anonymize=1&with_batch=1]"""

    file_name: str
    size: int  # In bytes.
    revision: int  # Of the run. With it, `share/file` gives this very file or none.
    held: list[AccountEntry]
    left_out: list[AccountEntry]
    text: str | None  # For Markdown, which is its own account.
