"""The analyst's session, written as an OpenAI Chat Completions request body.

Its queries really run, on a seeded shop, and `{{SELECT ...}}` in a reply is replaced by the value.
"""

import json
import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from random import Random

from scripts.samples.screenplay import Cue, Json, compact, identifier, string_schema, turns

FILE_NAME = "openai-chat-data-analysis.json"
SYSTEM = (
    "You are the analyst of an online kitchenware shop. Answer from its SQLite database, using "
    "read-only queries. Amounts are in euros. Check the data before you trust it, give the figures "
    "behind each claim, and say when something is an estimate."
)
SCHEMA = """
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price INT, cost INT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, day TEXT, product_id INT, quantity INT, country TEXT,
  channel TEXT, coupon TEXT, paid INT, carrier TEXT, delivery_days INT, return_reason TEXT);
CREATE VIEW sales AS SELECT o.*, name, category, substr(day, 1, 7) AS month,
  price * quantity - paid AS discount, return_reason IS NOT NULL AS returned,
  CASE WHEN return_reason IS NULL THEN paid - cost * quantity ELSE 0 END AS margin
  FROM orders o JOIN products p ON p.id = product_id;
"""
CATALOGUE = {
    "cookware": "Cast iron skillet:59,Stockpot:79,Carbon steel wok:49,Dutch oven:139,Saucepan:45",
    "knives": "Chef knife:89,Bread knife:42,Paring knife:24,Whetstone:35",
    "glassware": "Wine glass set:48,Carafe:32,Storage jars:28,Glass teapot:38",
    "baking": "Loaf tin:18,Rolling pin:22,Proofing basket:26,Digital scale:34",
    "coffee": "Hand grinder:69,Pour-over kettle:55,Moka pot:36",
}


def _fill(db: sqlite3.Connection) -> None:
    rng = Random(8)
    db.executescript(SCHEMA)
    products = []
    for category, items in CATALOGUE.items():
        for name, price in (item.split(":") for item in items.split(",")):
            cost = int(price) * rng.randint(46, 56) // 100
            products.append((len(products) + 1, name, category, int(price), cost))
    db.executemany("INSERT INTO products VALUES (?, ?, ?, ?, ?)", products)
    days = sorted(rng.randrange(184) for _ in range(9000))
    for number, offset in enumerate(days, 50001):
        day = date(2025, 4, 1) + timedelta(days=offset)
        product, _, category, price, _ = rng.choice(products)
        quantity = rng.choice([1, 1, 1, 1, 2, 2, 3])
        country = rng.choice(["DE", "DE", "DE", "FR", "FR", "NL", "AT", "BE"])
        channel = rng.choice(["search", "search", "direct", "email", "social", "affiliate"])
        coupon, percent = ("WELCOME10", 10) if rng.random() < 0.12 else (None, 0)
        leaked = day >= date(2025, 7, 7) and channel in ("affiliate", "social")
        if leaked and rng.random() < 0.8:
            coupon, percent = "STAFF30", 30
        carrier = "Parcelway" if day.month >= 8 and country in ("FR", "BE") else "Northpost"
        reason = None
        if carrier == "Parcelway" and category == "glassware" and rng.random() < 0.4:
            reason = "damaged"
        elif rng.random() < 0.04:
            reason = rng.choice(["changed mind", "changed mind", "wrong item", "damaged"])
        paid = price * quantity * (100 - percent) // 100
        row = (number, day.isoformat(), product, quantity, country, channel, coupon, paid, carrier)
        db.execute(f"INSERT INTO orders VALUES ({'?, ' * 10}?)", (*row, rng.randint(2, 5), reason))


def _run(db: sqlite3.Connection, cue: Cue) -> str:
    if cue.fails:
        # Spelled out in the screenplay, because SQLite's wording varies with its version.
        return json.dumps({"error": cue.argument})
    cursor = db.execute(cue.body)
    columns = [column[0] for column in cursor.description]
    rows = [[round(v, 1) if isinstance(v, float) else v for v in row] for row in cursor]
    lines = ",\n".join(json.dumps(dict(zip(columns, row, strict=True))) for row in rows)
    return f'{{"row_count": {len(rows)}, "rows": [\n{lines}\n]}}'


def _messages(db: sqlite3.Connection) -> list[Json]:
    rng = Random(9)

    def value(match: re.Match[str]) -> str:
        return f"{round(db.execute(match[1]).fetchone()[0]):,}"

    messages: list[Json] = [{"role": "system", "content": SYSTEM}]
    for turn in turns("data_analysis.txt"):
        text = None if turn[0].is_call else re.sub(r"\{\{(.*?)\}\}", value, turn[0].body)
        message: Json = {"role": "user" if turn[0].verb == "user" else "assistant", "content": text}
        messages.append(message)
        for cue in (cue for cue in turn if cue.is_call):
            call_id = identifier(rng, "call_", 24)
            function = {"name": "run_sql", "arguments": compact({"query": cue.body})}
            call = {"id": call_id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(call)
            messages.append({"role": "tool", "tool_call_id": call_id, "content": _run(db, cue)})
    return messages


def build() -> str:
    with closing(sqlite3.connect(":memory:")) as db:
        _fill(db)
        messages = _messages(db)
    function = {
        "name": "run_sql",
        "description": "Run one read-only SQL query and return its rows as JSON.",
        "parameters": string_schema("query"),
    }
    tools = [{"type": "function", "function": function}]
    body = {"model": "gpt-4.1", "tools": tools, "messages": messages}
    return json.dumps(body, ensure_ascii=False, indent=1) + "\n"
