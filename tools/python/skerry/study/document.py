"""YAML as Skerry reads it: every scalar stays the text that was written, and knows its line.

PyYAML's loaders would turn `no` into False and `010` into 8, and keep the last of repeated keys.
"""

import itertools
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import yaml

from ..errors import SkerryInputError
from .messages import nearest

MAX_DEPTH, MAX_VALUES = 20, 200_000  # aliases can make a short file endless or huge
NULLS = ("", "~", "null", "Null", "NULL")
NEEDS_NO_QUOTES = re.compile(r"-?[\w./+(]([\w./+\-%^*() ]*[\w./+\-%^*()])?")


@dataclass(frozen=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    file: str
    line: int
    key: str

    def error(self, what: str) -> SkerryInputError:
        return SkerryInputError(f"{self.file}:{self.line}: {self.key}{': ' * bool(self.key)}{what}")

    def entries(self, keys: Collection[str] | None = None) -> "dict[str, Node]":
        """Of a map, which may have only `keys`."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.error("must be a map, with `key: value` on each line")
        for key, node in self.value.items():
            if keys is not None and key not in keys:
                raise node.error(
                    f"unknown key; the nearest is '{nearest(key, keys)}' "
                    f"(the keys here are {', '.join(keys)})"
                )
        return dict(self.value)

    def items(self) -> "list[Node]":
        """Of a list; anything else stands for a list of itself."""
        return self.value if isinstance(self.value, list) else [self]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("needs a value" if self.value is None else "must be a single value")
        return self.value

    def whole(self, least: int = 1, most: int = 1_000_000) -> int:
        text = self.text()
        if not re.fullmatch(r"[0-9]{1,20}", text) or not least <= int(text) <= most:
            raise self.error(f"must be a whole number from {least} to {most}, not '{text}'")
        return int(text)

    def choice(self, *choices: str) -> str:
        if self.text() not in choices:
            raise self.error(f"must be {' or '.join(choices)}, not '{self.text()}'")
        return self.text()

    def flow(self) -> str:
        """As YAML on one line, for `--set`."""
        if isinstance(self.value, dict):
            pairs = (f"{quoted(key)}: {node.flow()}" for key, node in self.value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(self.value, list):
            return f"[{', '.join(node.flow() for node in self.value)}]"
        return "null" if self.value is None else quoted(self.value)


def quoted(text: str) -> str:
    plain = NEEDS_NO_QUOTES.fullmatch(text) and text not in NULLS
    return text if plain else json.dumps(text, ensure_ascii=False)


def convert(node: yaml.Node, place: Node, depth: int, count: Iterator[int]) -> Node:
    """`place` gives the file, line and key."""
    if depth > MAX_DEPTH or next(count) > MAX_VALUES:
        raise Node(None, place.file, place.line, "").error("too many values, or nested too deep")

    def inner(child: yaml.Node, start: yaml.Node, key: str) -> Node:
        at = Node(None, place.file, start.start_mark.line + 1, key)
        return convert(child, at, depth + 1, count)

    value: str | list[Node] | dict[str, Node] | None
    if isinstance(node, yaml.MappingNode):
        value = {}
        for name, child in node.value:
            key = inner(name, name, place.key)
            if not isinstance(key.value, str):
                raise key.error("a key must be a plain name")
            entry = inner(child, name, f"{place.key}{'.' * bool(place.key)}{key.value}")
            if key.value in value:
                raise entry.error(f"repeated key; it is also on line {value[key.value].line}")
            value[key.value] = entry
    elif isinstance(node, yaml.ScalarNode):
        value = None if not node.style and node.value in NULLS else node.value
        if "\0" in node.value:
            raise place.error("a value holds a zero byte")
    else:
        value = [inner(child, child, place.key) for child in node.value]
    return Node(value, place.file, place.line, place.key)


def parse(text: bytes | str, file: str) -> Node:
    top = Node(None, file, 1, "")
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as failure:
        mark = failure.problem_mark
        where = f"{file}:{mark.line + 1}" if mark else file
        what = ", ".join(filter(None, [failure.context, failure.problem]))
        raise SkerryInputError(f"{where}: not valid YAML: {what}") from failure
    except yaml.YAMLError as failure:
        raise SkerryInputError(f"{file}: not text; a study is YAML, saved as UTF-8") from failure
    except RecursionError as failure:
        raise top.error("values are nested too deep") from failure
    return convert(root, top, 0, itertools.count()) if root else top
