"""A tiny schema language. A rule takes a JSON value and its path, and raises Malformed where they disagree."""


class Malformed(Exception):
    pass


def require(condition, path, problem):
    if not condition:
        raise Malformed(f"{path}: {problem}")


def anything(value, path):
    require(value is not None, path, "must not be null")


def boolean(value, path):
    require(isinstance(value, bool), path, "must be true or false")


def number(least=float("-inf"), most=float("inf")):
    def rule(value, path):
        require(type(value) in (int, float), path, "must be a number")
        require(least <= value <= most, path, f"must be from {least} to {most}")

    return rule


def string(most=float("inf"), least=1):
    def rule(value, path):
        require(isinstance(value, str), path, "must be a string")
        require(least <= len(value) <= most, path, f"has {len(value)} characters; {least} to {most} are allowed")

    return rule


def one_of(*choices):
    return lambda value, path: require(value in choices, path, f"must be one of {choices}")


def array(item, most=float("inf"), least=1):
    def rule(value, path):
        require(isinstance(value, list), path, "must be an array")
        require(least <= len(value) <= most, path, f"has {len(value)} items; {least} to {most} are allowed")
        for index, each in enumerate(value):
            item(each, f"{path}/{index}")

    return rule


def record(required=None, also=None, **optional):
    """An object with the `required` fields, any of the `optional` ones and no other; `also` relates its fields."""
    rules = {"type": anything, **optional, **(required or {})}

    def rule(value, path):
        require(isinstance(value, dict), path, "must be an object")
        for name in required or {}:
            require(name in value, path, f"lacks {name}")
        for name, field in value.items():
            require(name in rules, path, f"has the unknown property {name}")
            rules[name](field, f"{path}/{name}")
        if also:
            also(value, path)

    return rule


def typed(**rules):
    """An object whose `type` chooses its rule."""

    def rule(value, path):
        require(isinstance(value, dict), path, "must be an object")
        require(value.get("type") in rules, path, f"the type {value.get('type')!r} is not allowed here")
        rules[value["type"]](value, path)

    return rule


def exactly_one(*names):
    return lambda value, path: require(sum(name in value for name in names) == 1, path, f"needs one of {names}")


def distinct(values, path, what):
    require(len(set(values)) == len(values), path, f"repeats {what}")
