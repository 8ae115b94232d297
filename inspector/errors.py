"""The errors that a user can cause or mend. Each message is one sentence, fit to be shown."""


class InspectorError(Exception):
    """A file could not be read or written, or a request cannot be carried out."""


class UsageError(InspectorError):
    """An argument makes no sense, whatever the file."""


class NameTakenError(InspectorError):
    """An output would replace a file, and nobody asked for that."""


def unexpected(error: BaseException) -> InspectorError:
    """What to show in place of a traceback."""
    if isinstance(error, MemoryError):
        return InspectorError("There is not enough memory for that; your file was not changed.")
    detail = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return InspectorError(
        f"Session Inspector has a bug here ({detail}); your file was not changed."
    )
