"""Outlook often stores an HTML body only wrapped in RTF ([MS-OXRTFEX]). Its styles decide what is seen."""

import re

from remitgate.intake.mail.message import Body, decode_text

_TOKEN = re.compile(rb"\\([a-z]+)(-?\d+)? ?|((?:\\'[0-9a-fA-F]{2})+)|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_TABLES = (b"fonttbl", b"colortbl", b"stylesheet", b"pntext")
_CHARACTERS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"~": "\xa0", b"\\": "\\", b"{": "{", b"}": "}"}


def rtf_body(compressed: bytes) -> Body:
    from compressed_rtf import decompress
    from striprtf.striprtf import rtf_to_text

    rtf: bytes = decompress(compressed)
    if b"\\fromhtml" in rtf[:1024]:
        return Body(html=_wrapped_html(rtf))
    return Body(plain=rtf_to_text(rtf.decode("latin-1"), errors="replace"))  # type: ignore[no-untyped-call]


def _wrapped_html(rtf: bytes) -> str:
    """Keeps the text and the `htmltag` groups; drops what lies between `htmlrtf` and `htmlrtf0`."""
    pieces: list[str] = []
    groups: list[tuple[bool, bool]] = []
    skipped = rtf_only = after_unicode = False
    charset = "windows-1252"
    for word, number, escaped, symbol, brace, literal in _TOKEN.findall(rtf):
        text = _CHARACTERS.get(word or symbol, "")
        if brace == b"{":
            groups.append((skipped, rtf_only))
        elif brace and groups:
            skipped, rtf_only = groups.pop()
        elif symbol == b"*" or word in _TABLES:
            skipped = True
        elif word == b"htmltag":
            skipped = rtf_only = False
        elif word == b"htmlrtf":
            rtf_only = number != b"0"
        elif word == b"ansicpg":
            charset = f"windows-{number.decode()}"
        elif word == b"u" and number:
            text = chr(int(number) % 0x10000)
        elif escaped or literal:
            # A Unicode character is followed by a stand-in for readers that lack it.
            data = literal or bytes.fromhex(escaped.replace(b"\\'", b"").decode())
            text = decode_text(data[after_unicode:], charset)
        after_unicode = word == b"u"
        if not (skipped or rtf_only):
            pieces.append(text)
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
