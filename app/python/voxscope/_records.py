import json
from typing import Any


class Record(dict[str, Any]):
    """What the command prints with --json. Each key is also an attribute."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name!r}; use one of {', '.join(self)}") from None


def parsed(text: str) -> Any:
    return json.loads(text, object_hook=Record)
