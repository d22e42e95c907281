"""The two ways of framing packets, written from the manuals and not with the SDKs."""

from collections.abc import Callable
from dataclasses import dataclass

_LONGEST = 250  # bytes; a request that says it is longer was damaged


@dataclass(frozen=True)
class Framing:
    """A header, an id, the length of the rest, an instruction or an error, data, and a check.

    Attributes:
        width: The bytes in a length, an address and the check.
        status: What comes before an answer's error byte.
        check: From all that comes before it.
        escape: What the data hold in place of the header's first three bytes.
    """

    header: bytes
    width: int
    status: bytes
    check: Callable[[bytes], int]
    escape: bytes

    def number(self, data: bytes) -> tuple[int, bytes]:
        """A length or an address, and what follows it."""
        return int.from_bytes(data[: self.width], "little"), data[self.width :]

    def answer(self, servo: int, error: int, data: bytes) -> bytes:
        body = (self.status + bytes([error]) + data).replace(self.header[:3], self.escape)
        return self._sealed(
            self.header + bytes([servo]) + self._bytes(len(body) + self.width) + body
        )

    def requests(self, heard: bytes) -> tuple[list[bytes], bytes]:
        """Each sound request as its id, instruction and data; and what is not yet complete."""
        found, at_length = [], len(self.header) + 1
        while (start := heard.find(self.header)) >= 0:
            heard = heard[start:]
            length, rest = self.number(heard[at_length:])
            packet = heard[: at_length + self.width + length]
            if length <= _LONGEST and len(packet) < at_length + self.width + length:
                break
            if self.width < length <= _LONGEST and packet == self._sealed(packet[: -self.width]):
                body = rest[: length - self.width].replace(self.escape, self.header[:3])
                found.append(packet[at_length - 1 : at_length] + body)
                heard = heard[len(packet) :]
            else:
                heard = heard[1:]
        return found, heard

    def _sealed(self, packet: bytes) -> bytes:
        return packet + self._bytes(self.check(packet))

    def _bytes(self, number: int) -> bytes:
        return number.to_bytes(self.width, "little")


def _crc16(packet: bytes) -> int:
    crc = 0
    for byte in packet:
        crc = (crc << 8 & 0xFFFF) ^ _CRC_OF[crc >> 8 ^ byte]
    return crc


def _crc_of(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC_OF = [_crc_of(byte) for byte in range(256)]
PROTOCOL_1 = Framing(b"\xff\xff", 1, b"", lambda packet: ~sum(packet[2:]) & 0xFF, b"\xff\xff")
"""Feetech's too."""
PROTOCOL_2 = Framing(b"\xff\xff\xfd\x00", 2, b"\x55", _crc16, b"\xff\xff\xfd\xfd")
