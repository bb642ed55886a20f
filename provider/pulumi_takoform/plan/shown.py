"""Read one value of a plan. The result is None if the plan hides it, as a secret or as not known yet."""

from pulumi_takoform.state.resources import SECRET_TEXT, UNKNOWN_TEXT


def shown_text(value: object) -> str | None:
    return value if isinstance(value, str) and value not in (SECRET_TEXT, UNKNOWN_TEXT) else None


def shown_texts(value: object) -> list[str] | None:
    return value if isinstance(value, list) and None not in map(shown_text, value) else None


def shown_number(value: object) -> int | None:
    """Pulumi may write a whole number as a float."""
    return int(value) if isinstance(value, int) or (isinstance(value, float) and value.is_integer()) else None


def shown_numbers(value: object) -> list[int] | None:
    if not isinstance(value, list):
        return None
    numbers = [number for number in map(shown_number, value) if number is not None]
    return numbers if len(numbers) == len(value) else None


def why_hidden(value: object) -> str:
    return "secret" if value == SECRET_TEXT or isinstance(value, dict) else "not known until `up`"
