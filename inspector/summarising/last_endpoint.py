"""The endpoint that last wrote a summary, so that the window can offer it again."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError, UsageError
from inspector.store.versioned import data_folder, read_versioned, write_versioned
from inspector.summarising.endpoint import Endpoint

_WHAT = "summary endpoint"


class _Remembered(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    endpoint: Endpoint


def _path() -> Path:
    return data_folder() / "summariser.json"


def remembered_endpoint() -> Endpoint | None:
    try:
        return read_versioned(_path(), _Remembered, _WHAT).endpoint if _path().exists() else None
    except UsageError as error:
        raise InspectorError(f"Cannot read the {_WHAT} in {_path()}. {error}") from error


def remember_endpoint(endpoint: Endpoint) -> None:
    write_versioned(_path(), _Remembered(endpoint=endpoint), _WHAT)
