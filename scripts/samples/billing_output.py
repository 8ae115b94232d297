"""What the billing service's logs, database and build tools print."""

from collections.abc import Callable
from datetime import datetime, timedelta
from random import Random

from scripts.samples.billing_data import RATES, half_up
from scripts.samples.pytest_output import BOLD, GREEN, RED, RESET
from scripts.samples.screenplay import identifier, table

PACKAGES = (
    "fastapi-0.115.6 starlette-0.41.3 pydantic-2.10.4 sqlalchemy-2.0.36 psycopg-3.2.3 "
    "uvicorn-0.34.0 httpx-0.28.1 structlog-24.4.0 pytest-8.3.4 mypy-1.14.1 ruff-0.8.6"
)


def service_log(count: int, start: str) -> str:
    rng = Random(start)
    now = datetime.fromisoformat(start)
    lines = []
    for _ in range(count):
        now += timedelta(milliseconds=rng.randint(20, 600))
        invoice, event = f"INV-{rng.randint(20100, 20399)}", identifier(rng, "evt_", 10)
        took = rng.randint(9, 240)
        message = rng.choice(
            [
                f"webhooks  handled event={event} type=payment.succeeded took={took}ms",
                f"http      POST /webhooks/payments 200 {took}ms",
                f"http      GET /v1/invoices/{invoice} 200 {took // 4}ms",
                f"http      GET /v1/customers/{rng.randint(300, 4800)}/balance 200 {took // 3}ms",
                f"ledger    posted source={invoice} entries=2 amount={rng.randint(12, 900) * 50}",
                f"mail      receipt sent invoice={invoice} smtp={took * 3}ms",
                f"dunning   reminder queued invoice={invoice} attempt={rng.randint(1, 3)}",
                f"db        pool in_use={rng.randint(1, 9)} size=20 waiting=0",
            ]
        )
        lines.append(f"{now.isoformat(timespec='milliseconds')}Z {GREEN}INFO{RESET}  {message}")
    return "\n".join(lines)


def error(time: str, message: str) -> str:
    return f"{time}Z {RED}{BOLD}ERROR{RESET} {message}"


def progress(label: str, total: int, steps: int = 12) -> str:
    frames = []
    for step in range(1, steps + 1):
        bar = ("#" * (24 * step // steps)).ljust(24)
        frames.append(f"\x1b[2K{label} {GREEN}[{bar}]{RESET} {total * step // steps}/{total}")
    return "\r".join(frames)


def install() -> str:
    rng = Random(5)
    lines = []
    for package in PACKAGES.split():
        lines.append(f"Collecting {package.replace('-', '==')}")
        lines.append(progress(f"  {package} (kB)", rng.randint(60, 3200), 5))
    return "\n".join([*lines, f"{GREEN}Successfully installed {PACKAGES}{RESET}"])


def _duplicates() -> list[tuple[str, str, int, int, str, int]]:
    rng = Random(6)
    rows = [("evt_8KqT2mVx4c", "INV-20417", 2, 14280, "EUR", 31)]
    for number in sorted(rng.sample(range(19000, 20400), 36), reverse=True):
        event, copies = identifier(rng, "evt_", 10), rng.choice([2, 2, 2, 2, 3])
        amount, currency = rng.randint(12, 900) * 50, rng.choice(["EUR", "EUR", "GBP", "USD"])
        rows.append((event, f"INV-{number}", copies, amount, currency, rng.randint(30, 34)))
    return rows


def duplicates() -> str:
    return table(["event_id", "number", "copies", "amount", "currency", "gap_s"], _duplicates())


def reversals() -> str:
    return "\n".join(
        f"would reverse {amount} {currency} on {invoice} ({event})"
        for event, invoice, copies, amount, currency, _ in _duplicates()
        for _ in range(copies - 1)
    )


def drift(count: int) -> str:
    rng = Random(7)
    rows: list[tuple[object, ...]] = []
    number = 19400
    while len(rows) < count:
        rate = rng.choice(RATES)
        nets = [rng.randint(300, 24000) for _ in range(rng.randint(2, 5))]
        ours, theirs = round(sum(nets) * float(rate)), sum(half_up(net, rate) for net in nets)
        if ours != theirs:
            number += rng.randint(1, 22)
            net = sum(nets)
            rows.append((f"INV-{number}", len(nets), rate, net + ours, net + theirs, theirs - ours))
    return table(["number", "lines", "rate", "total", "amount_paid", "diff"], rows)


def deliveries(count: int, seed: int) -> str:
    rng = Random(seed)
    lines = []
    for _ in range(count):
        event = identifier(rng, "evt_", 10)
        for copy, outcome in enumerate(["processed", "duplicate", "duplicate"], 1):
            took = rng.randint(18, 70)
            lines.append(f"{event} copy {copy}/3 {GREEN}200{RESET} {outcome} {took}ms")
    return "\n".join(lines)


def backtest(days: int) -> str:
    rng = Random(13)
    rows = []
    for offset in range(days):
        day = datetime(2026, 2, 16) - timedelta(days=days - 1 - offset)
        paid, wrong = rng.randint(55, 85), rng.choice([0, 1, 1])
        rows.append((f"{day:%Y-%m-%d}", paid, paid - wrong, paid, wrong))
    return table(["day", "paid", "old_matches", "new_matches", "old_off_by"], rows)


GENERATORS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (
        service_log,
        error,
        progress,
        install,
        duplicates,
        reversals,
        drift,
        deliveries,
        backtest,
    )
}
