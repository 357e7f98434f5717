"""A request's query and body, within the limits."""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive

MOST_BYTES = 1_000_000
MOST_APPLICANTS = 1_000
_JSON = b"application/json"


@lru_cache(maxsize=32)
def parameter(query: bytes, name: str) -> str | None:
    """The value of a route's only query parameter. Any other is refused, as it may be a typo."""
    pairs = parse_qsl(query.decode("latin-1"), keep_blank_values=True)
    for key, _ in pairs:
        if key != name:
            raise HTTPException(400, f"there is no parameter {key[:80]!r}; there is only {name!r}")
    if len(pairs) > 1:
        raise HTTPException(400, f"{name!r} is given {len(pairs)} times, but takes one value")
    return pairs[0][1] if pairs else None


async def json_body(headers: Mapping[bytes, bytes], receive: Receive) -> bytes:
    """Read a request's JSON body. One that is too long is refused as soon as that is known."""
    kind = headers.get(b"content-type", _JSON)
    if kind != _JSON and kind.partition(b";")[0].strip().lower() != _JSON:
        raise HTTPException(415, "send JSON, with the header `Content-Type: application/json`")
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise HTTPException(415, "send the body uncompressed, with no Content-Encoding")
    too_long = int(headers.get(b"content-length", 0)) > MOST_BYTES
    parts, size = [], 0
    while not too_long:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        parts.append(part := message.get("body", b""))
        too_long = (size := size + len(part)) > MOST_BYTES
        if not (too_long or message.get("more_body")):
            return b"".join(parts)
    raise HTTPException(413, f"the body is larger than the limit of {MOST_BYTES:,} bytes")
