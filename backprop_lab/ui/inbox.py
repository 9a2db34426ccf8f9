"""A file arriving from the browser in pieces."""

from base64 import b64decode


class Inbox:
    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self._content = most_bytes, bytearray()

    def piece(self, at: int, encoded: str) -> bool:
        if at == 0:
            self._content.clear()
        if at != len(self._content) or at + len(encoded) * 3 // 4 > self.most_bytes + 3:
            return False
        self._content += b64decode(encoded)
        return True

    def take(self) -> bytes:
        content, self._content = bytes(self._content), bytearray()
        return content
