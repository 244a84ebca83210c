"""Discord's limits on sizes and on rates."""

import time

MAX_FILE_BYTES = 10 * 2**20


def _over(name, value, limit):
    if len(value or "") > limit:
        yield f"{name} is {len(value)} long, over {limit}"


def _embed_texts(embed):
    yield "title", embed.get("title", ""), 256
    yield "description", embed.get("description", ""), 4096
    yield "footer", embed.get("footer", {}).get("text", ""), 2048
    yield "author", embed.get("author", {}).get("name", ""), 256
    for item in embed.get("fields", []):
        yield "field name", item["name"], 256
        yield "field value", item["value"], 1024


def size_problems(body):
    """Yield each reason for which Discord would refuse this message."""
    yield from _over("content", body.get("content"), 2000)
    yield from _over("nonce", str(body.get("nonce", "")), 25)
    embeds = body.get("embeds") or []
    yield from _over("embeds", embeds, 10)
    texts = [text for embed in embeds for text in _embed_texts(embed)]
    for name, text, limit in texts:
        yield from _over(name, text, limit)
    yield from _over("all embeds' text", "".join(text for _, text, _ in texts), 6000)
    for embed in embeds:
        yield from _over("fields", embed.get("fields"), 25)
    yield from _over("rows", body.get("components"), 5)
    for row in body.get("components") or []:
        yield from _over("row", row.get("components"), 5)
        for item in row.get("components", []):
            yield from _over("label", item.get("label"), 80)
            yield from _over("custom_id", item.get("custom_id"), 100)
            yield from _over("options", item.get("options"), 25)
    yield from _over("files", body.get("files"), 10)
    for content in body.get("files", []):
        yield from _over("file", content, MAX_FILE_BYTES)


class Bucket:
    """Allows `limit` requests in each window of `seconds`."""

    def __init__(self, limit, seconds):
        self.limit, self.seconds = limit, seconds
        self.remaining, self._ends = limit, 0.0

    def take(self):
        """Count a request, and say whether it is allowed."""
        if time.monotonic() >= self._ends:
            self.remaining, self._ends = self.limit, time.monotonic() + self.seconds
        if not self.remaining:
            return False
        self.remaining -= 1
        return True

    @property
    def reset_after(self):
        return max(self._ends - time.monotonic(), 0.001)

    def headers(self, name):
        return {
            "X-RateLimit-Bucket": name,
            "X-RateLimit-Limit": str(self.limit),
            "X-RateLimit-Remaining": str(self.remaining),
            "X-RateLimit-Reset-After": f"{self.reset_after + 0.001:.3f}",
        }
