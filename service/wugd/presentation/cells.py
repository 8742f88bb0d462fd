"""Values as people read them."""

from collections.abc import Callable, Mapping, Sized


class Numeral(str):
    """Text that stands for a number, and so is aligned to the right."""


def cell(value: object) -> str:
    """The usual way to show a value of its type."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return Numeral(f"{value:,}")
        case float():
            return number(value)
        case [[*_], *_]:
            return " ≫ ".join(map(cell, value))
        case list():
            return ", ".join(map(cell, value))
    return str(value)


def number(value: float | None, decimals: int = 4) -> str:
    """With three digits where the decimals would hide the value."""
    if value is None:
        return ""
    is_plain = value == 0 or 0.5 * 10**-decimals <= abs(value) < 1e12
    return Numeral(f"{value:.{decimals}f}" if is_plain else f"{value:.2e}")


def decimals(count: int) -> Callable[[float], str]:
    return lambda value: Numeral(f"{value:.{count}f}")


def exact(value: float | None) -> str:
    """A count, which may be fractional."""
    return "" if value is None else Numeral(f"{value:.10g}")


def marks(count: float) -> str:
    return Numeral(f"{count:.10g}" if count else "·")


def percent(share: float, decimals: int = 1) -> str:
    return Numeral(f"{share:.{decimals}%}")


def p_value(p: float | None) -> str:
    return "" if p is None else Numeral(f"{p:.4f}" if p >= 1e-4 else "<0.0001")


def interval(low: float | None, high: float | None) -> str:
    """An end that is missing is unbounded."""
    if low is None and high is None:
        return ""
    return Numeral(f"{number(low) or 'unbounded'} to {number(high) or 'unbounded'}")


def estimate(value: float, low: float | None, high: float | None, decimals: int = 3) -> str:
    ends = "" if low is None else f" [{number(low, decimals)}, {number(high, decimals)}]"
    return Numeral(number(value, decimals) + ends)


def plural(count: float | Sized, noun: str, nouns: str = "") -> str:
    """Such as "1 input" and "1,200 inputs"."""
    size = count if isinstance(count, int | float) else len(count)
    return f"{size:,.10g} {noun if size == 1 else nouns or noun + 's'}"


def settings(given: Mapping[str, str]) -> str:
    return "; ".join(f"{name.replace('_', ' ')} {text}" for name, text in given.items())


def heading(name: str) -> str:
    """A field's or an operation's name as a title."""
    own = {"varbrul": "VARBRUL", "monte_carlo": "Monte Carlo"}
    return own.get(name) or name.replace("_", " ").capitalize()
