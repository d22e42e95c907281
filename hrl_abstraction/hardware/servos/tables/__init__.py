"""Each servo's control table and units, from its maker's manual."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Register:
    """A number in a servo's table, low byte first.

    Attributes:
        size: In bytes.
        is_signed: In two's complement.
        sign_bit: Where the sign is, if the bits under it are a magnitude.
    """

    address: int
    size: int = 1
    is_signed: bool = False
    sign_bit: int | None = None

    @property
    def span(self) -> slice:
        return slice(self.address, self.address + self.size)

    def encode(self, value: float) -> bytes:
        number = round(value)
        if self.sign_bit is not None and number < 0:
            number = -number | 1 << self.sign_bit
        return number.to_bytes(self.size, "little", signed=self.is_signed)

    def get(self, table: bytearray) -> int:
        number = int.from_bytes(table[self.span], "little", signed=self.is_signed)
        if self.sign_bit is not None and number >> self.sign_bit & 1:
            return -(number & (1 << self.sign_bit) - 1)
        return number

    def put(self, table: bytearray, value: float) -> None:
        table[self.span] = self.encode(value)


def through(first: Register, last: Register) -> slice:
    """The addresses from one register to the end of another."""
    return slice(first.address, last.span.stop)


def named_bits(byte: int, meanings: dict[int, str]) -> str:
    """What the bits that are set mean, or nothing."""
    return " and ".join(text for bit, text in meanings.items() if byte & bit)
