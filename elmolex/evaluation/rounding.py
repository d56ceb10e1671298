"""How a figure is rounded, in the terminal, on the page and in every table."""

from decimal import ROUND_HALF_UP, Decimal


def rounded(value: float, digits: int = 2, signed: bool = False) -> str:
    """A half goes away from zero, and zero has no minus sign.

    The mean of two scores often ends in a half, and its last bits depend on the order of the sum.
    So those bits are dropped first.
    """
    exact = Decimal(f"{value:.9f}").quantize(Decimal(10) ** -digits, ROUND_HALF_UP)
    return format(exact, "+zf" if signed else "zf")
