"""The table-driven files of the imaginary billing service: models, migration, fixtures, cases."""

import json
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from scripts.samples.screenplay import identifier

TABLES = {
    "Customer": "name:str email:str country:str vat_number:str? currency:str balance:int",
    "Plan": "code:str title:str unit_price:int currency:str interval:str trial_days:int",
    "Subscription": "customer_id:int plan_id:int seats:int renews_at:datetime ended_at:datetime?",
    "Invoice": "customer_id:int number:str status:str currency:str net:int tax:int total:int "
    "amount_paid:int due_at:datetime paid_at:datetime?",
    "InvoiceLine": "invoice_id:int description:str quantity:int unit_price:int tax_rate:Decimal",
    "Payment": "invoice_id:int provider_ref:str event_id:str amount:int currency:str method:str",
    "Refund": "payment_id:int provider_ref:str amount:int reason:str? settled_at:datetime?",
    "Dispute": "payment_id:int amount:int reason:str status:str respond_by:datetime?",
    "Posting": "batch:str account:str amount:int currency:str source:str memo:str?",
    "Reminder": "invoice_id:int channel:str attempt:int sent_at:datetime? bounced:bool",
}
SQL_TYPES = {"str": "text", "int": "bigint", "datetime": "timestamptz", "Decimal": "numeric(4,2)"}
RATES = ["0.19", "0.21", "0.20", "0.07", "0.25", "0.23", "0.10"]
PRODUCTS = ["Team seats", "Audit log add-on", "API overage", "Extra storage", "Priority support"]


def _table_name(model: str) -> str:
    return model.replace("Line", "_line").lower() + "s"


def _columns(model: str) -> list[tuple[str, str, bool, str]]:
    """Name, type, whether it is nullable, and the table it refers to."""
    columns = []
    for field in TABLES[model].split():
        name, kind = field.split(":")
        target = name[:-3] + "s" if name.endswith("_id") and kind == "int" else ""
        columns.append((name, kind.rstrip("?"), kind.endswith("?"), target))
    return columns


def models() -> str:
    classes = []
    for model in TABLES:
        lines = [f"class {model}(Base):", f'    __tablename__ = "{_table_name(model)}"', ""]
        for name, kind, nullable, target in _columns(model):
            line = f"    {name}: Mapped[{kind}{' | None' * nullable}]"
            if target:
                line += f' = mapped_column(ForeignKey("{target}.id"), index=True)'
            elif name == "currency":
                line += " = mapped_column(String(3))"
            lines.append(line)
        for name, _, _, target in _columns(model):
            if target:
                lines.append(f'    {name[:-3]}: Mapped["{name[:-3].title()}"] = relationship()')
        if model == "Invoice":
            lines.append('    lines: Mapped[list["InvoiceLine"]] = relationship(viewonly=True)')
        classes.append("\n".join(lines))
    return "\n\n\n".join(classes)


def schema() -> str:
    statements = []
    for model in TABLES:
        table = _table_name(model)
        lines, indexes = ["id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY"], []
        for name, kind, nullable, target in _columns(model):
            line = f"{name} {SQL_TYPES.get(kind, 'boolean')}{'' if nullable else ' NOT NULL'}"
            lines.append(line + (f" REFERENCES {target} (id)" if target else ""))
            if target or name == "provider_ref":
                indexes.append(f"\nCREATE INDEX ix_{table}_{name} ON {table} ({name});")
        lines.append("created_at timestamptz NOT NULL DEFAULT now()")
        body = ",\n    ".join(lines)
        statements.append(f"CREATE TABLE {table} (\n    {body}\n);{''.join(indexes)}")
    return "\n\n".join(statements)


def half_up(net: int, rate: str) -> int:
    return int((net * Decimal(rate)).quantize(Decimal(1), ROUND_HALF_UP))


def events(count: int, seed: int) -> str:
    rng = Random(seed)
    made = []
    for number in range(count):
        method = rng.choice(["card", "card", "sepa_debit", "bank_transfer"])
        data = {
            "reference": identifier(rng, "pay_", 10),
            "invoice": f"INV-{rng.randint(20100, 20999)}",
            "amount": rng.randint(12, 900) * 50,
            "currency": rng.choice(["EUR", "EUR", "GBP", "USD"]) if method == "card" else "EUR",
            "method": method,
        }
        kind = "payment.failed" if number % 4 == 3 else "payment.succeeded"
        if kind == "payment.failed":
            data["failure"] = rng.choice(["insufficient_funds", "account_closed", "declined"])
        created = 1772400000 + number * 900 + rng.randint(0, 800)
        made.append(
            {"id": identifier(rng, "evt_", 10), "type": kind, "created": created, "data": data}
        )
    return json.dumps(made, indent=2)


def tax_cases(count: int) -> str:
    rng = Random(11)
    rows = []
    for _ in range(count):
        price, quantity = rng.randint(1, 120) * 50 - rng.choice([0, 0, 1]), rng.randint(1, 15)
        rate = rng.choice(RATES)
        rows.append(f'        ({price}, {quantity}, "{rate}", {half_up(price * quantity, rate)}),')
    return "\n".join(rows)


def settled_invoices(count: int) -> str:
    """Invoices on which taxing each line and taxing the total disagree."""
    rng = Random(12)
    made: list[str] = []
    while len(made) < count:
        rate = rng.choice(RATES[:2] + RATES[3:6])
        lines = [
            {"item": item, "quantity": rng.randint(1, 9), "unit_price": rng.randint(4, 90) * 50 - 1}
            for item in rng.sample(PRODUCTS, rng.randint(2, 3))
        ]
        nets = [int(line["quantity"]) * int(line["unit_price"]) for line in lines]
        tax = sum(half_up(net, rate) for net in nets)
        if tax != half_up(sum(nets), rate):
            made.append(json.dumps({"rate": rate, "lines": lines, "charged": sum(nets) + tax}))
    return "\n".join(made)


GENERATORS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (models, schema, events, tax_cases, settled_invoices)
}
