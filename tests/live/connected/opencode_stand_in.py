"""Plays the side of opencode and of our plug-in in it, as observed on version 1.19.5."""

import json
from copy import deepcopy
from itertools import count

from inspector.live.hook import answer
from inspector.store.connected.plans import plan_path
from tests.agents.connected.support import source_text

MODEL = {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}
OVERHEAD = 5000
_numbers = count(1)


class StandIn:
    """Holds the messages as the agent's database does. A token is four characters."""

    def __init__(self, folder, point=50_000):
        self.session, self.folder, self.point = f"ses_{next(_numbers)}", folder, point
        self.info = {"id": self.session, "directory": str(folder), "time": {"created": _now()}}
        self.messages, self.reads = [], 0
        self.summary, self.order = "", None

    def add(self, role, *parts, **info):
        name = f"msg_{next(_numbers):08}"
        own = {"sessionID": self.session, "messageID": name}
        info |= {"id": name, "role": role, "sessionID": self.session, "time": {"created": _now()}}
        parts = [part | own | {"id": f"prt_{next(_numbers):08}"} for part in parts]
        self.messages.append({"info": info | {"agent": "build"}, "parts": parts})
        return name

    def say(self, text):
        self.add("user", {"type": "text", "text": text}, model=MODEL)

    def reply(self, *parts):
        tokens = {"input": self.size, "output": 0}
        self.add("assistant", {"type": "step-start"}, *parts, tokens=tokens, **MODEL)

    def call(self, tool, arguments, output):
        state = {"status": "completed", "input": arguments, "output": output, "time": {"start": 1}}
        self.reply({"type": "tool", "tool": tool, "callID": f"c{next(_numbers)}", "state": state})

    def turn(self, prompt, reads=4):
        self.say(prompt)
        for number in range(self.reads, self.reads + reads):
            self.call("read", {"filePath": f"/code/module_{number}.py"}, source_text(number, 100))
        self.reads += reads
        self.reply({"type": "text", "text": "That is done."})

    def work(self, turns=8):
        for _ in range(turns):
            self.turn(f"Look into part {self.reads}.")

    def compact(self, text="The summary.", tail=0):
        """Gives the summariser's input and any prompt of ours."""
        held = self.held
        head, kept = held[2 * bool(self.summary) : len(held) - tail], held[len(held) - tail :]
        start = {"tail_start_id": kept[0]["info"]["id"]} if kept else {}
        asked = self.add("user", {"type": "compaction", "auto": False, **start}, model=MODEL)
        given = self.ask("summarise", export=self.export)
        done = {"summary": True, "finish": "stop", "parentID": asked, **MODEL}
        self.summary = self.add("assistant", {"type": "text", "text": text}, **done)
        self.order = [*self.messages[-2:], *kept], len(self.messages)
        return _text_of(_applied(given["plan"], head)), given["prompt"]

    def undo(self, prompt):
        texts = [message["parts"][0].get("text") for message in self.messages]
        del self.messages[texts.index(prompt) :]

    def fork(self):
        fork = StandIn(self.folder, self.point)
        for message in deepcopy(self.messages):
            fork.add(message["info"]["role"], *message["parts"])
            names = {key: fork.messages[-1]["info"][key] for key in ("id", "sessionID")}
            fork.messages[-1]["info"] = message["info"] | names
        return fork

    @property
    def export(self):
        return json.loads(json.dumps({"info": self.info, "messages": self.messages}))

    @property
    def held(self):
        start, past = self.order or ([], 0)
        return [*start, *self.messages[past:]]

    @property
    def context(self):
        """All that the model would be sent, as one text."""
        path, held = plan_path("opencode", self.session), self.held
        plan = json.loads(json.loads(path.read_text())["plan"]) if path.exists() else {}
        ids = [message["info"]["id"] for message in held]
        fits = plan.get("summary") == self.summary and plan["through"] in ids
        return _text_of(_applied(plan, held) if fits else held)

    @property
    def size(self):
        return OVERHEAD + len(self.context) // 4

    def ask(self, verb, **fields):
        job = {"session": self.session, "folder": str(self.folder), "point": self.point}
        return answer("opencode", verb, job | fields)

    def plan(self):
        return self.ask("plan", export=self.export, tokens=self.size)


def _now():
    return 1_800_000_000_000 + next(_numbers)


def _applied(plan, messages):
    sent = []
    for message in messages:
        name = message["info"]["id"]
        parts = [new for old in message["parts"] for new in plan["parts"].get(old["id"], [old])]
        sent += [*plan["before"].get(name, []), {"parts": parts}]
        sent += plan["after"] if name == plan["through"] else []
    return sent


def _text_of(messages):
    texts = []
    for part in (part for message in messages for part in message["parts"]):
        if state := part.get("state"):
            output = "[cleared]" if state["time"].get("compacted") else state.get("output", "")
            texts += [json.dumps(state["input"]), output]
        elif part.get("text"):
            texts.append(part["text"])
    return "\n".join(texts)
