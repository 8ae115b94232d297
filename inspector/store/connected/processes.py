"""Tells which agent has called, and whether it still runs."""

from pathlib import PurePath

from pydantic import BaseModel, ConfigDict

# An agent may start us through a shell, and on Windows a virtual environment adds a launcher.
_GO_BETWEENS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "python")
# The start time is worked out from the time of booting, which moves as the clock is corrected.
_START_TOLERANCE_SECONDS = 5


class AgentProcess(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: int
    started: float
    """Tells it from a later process with the same id."""

    def is_alive(self) -> bool:
        import psutil

        try:
            process = psutil.Process(self.id)
            is_same = abs(process.create_time() - self.started) < _START_TOLERANCE_SECONDS
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def calling_process() -> AgentProcess | None:
    import psutil

    try:
        process = psutil.Process().parent()
        while process and _plain_name(process.name()) in _GO_BETWEENS:
            process = process.parent()
        return AgentProcess(id=process.pid, started=process.create_time()) if process else None
    except psutil.Error:
        return None


def _plain_name(program: str) -> str:
    return PurePath(program).stem.lower().rstrip("0123456789.")
