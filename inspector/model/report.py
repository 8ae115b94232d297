"""The base of all that the API returns."""

from pydantic import BaseModel, ConfigDict


class Report(BaseModel):
    # A command makes few kinds of report, so the others need not slow its start.
    model_config = ConfigDict(frozen=True, defer_build=True)
