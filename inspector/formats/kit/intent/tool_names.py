"""What the tools of known agents are for, by their names."""

import re
from functools import lru_cache

from inspector.model.part import Action

# Matched against a name in lower case, without its server, underscores and hyphens.
STATES_PLAN = re.compile(r"(?:create|write|save|make|set)plan")
"""The tools that put a plan in force without asking."""
_NAMES = {
    Action.WRITE: r"(?:multi|notebook)?(?:edit|write|create|insert|replace|patch)"
    r"(?:(?:to|in)?(?:file|content))?|apply(?:patch|diff)|strreplace|search(?:and)?replace"
    r"|findandreplacecode|replacestringinfile",
    Action.READ: r"(?:read|view|open|cat)(?:(?:text)?files?)?|notebookread",
    Action.QUESTION: r".*ask(?:the|for)?(?:user|human|followup|clarif).*|questions?|questionnaire"
    r"|.*(?:request|get|prompt|waitfor)(?:user|human)(?:input|feedback|confirmation|approval).*"
    r"|promptuser|userinput|human(?:input|assistance)?|clarify|(?:vscode)?askquestions",
    Action.PLAN: r"exit(?:plan|spec)mode|planexit|planmoderespon(?:d|se)"
    rf"|(?:submit|propose|present)plan|{STATES_PLAN.pattern}",
    Action.TODO: r"todo(?:s|write|read|list)?|(?:write|read|update|set|manage)todo(?:s|list)?"
    r"|updateplan|task(?:create|update|list|get|tracker)",
    Action.SKILL: r"skills?|(?:activate|load|use|invoke|read)skill|skillview",
    Action.SUBAGENT: r"(?:sub)?agent|task|newtask|task(?:output|stop)|agentoutput(?:tool)?|workflow"
    r"|(?:spawn|wait|close|resume|list|run|invoke|dispatch|delegateto|use)(?:sub)?agents?"
    r"|delegate(?:task)?|sendinput|followuptask|codebaseinvestigator|team(?:create|delete)",
    Action.FINISH: r"attemptcompletion|finish|finalanswer|taskcomplete|submitandexit",
    Action.SEARCH: r"(?:rip)?grep(?:search|files)?|rg|glob(?:filesearch)?|ls|find(?:files?|byname)?"
    r"|list(?:dir|directory|files|tree|codedefinitionnames)|directorytree"
    r"|search(?:files?|dir|code|filecontent)?|(?:file|code|codebase|semantic|web|googleweb)search",
}
_PATTERNS = {action: re.compile(names) for action, names in _NAMES.items()}
_SERVER = re.compile(r".*(?:__|[.:/])")
_LONGEST_NAME = 200


@lru_cache(256)
def bare_name(name: str) -> str:
    """A tool's name without prefix, case or separators, such as `askuserquestion`."""
    name = name[-_LONGEST_NAME:]
    server = _SERVER.match(name)
    return name[server.end() if server else 0 :].lower().replace("_", "").replace("-", "")


@lru_cache(256)
def action_named(name: str) -> Action:
    bare = bare_name(name)
    # A server's tool of this name asks a knowledge base.
    if bare == "askquestion" and "__" not in name:
        return Action.QUESTION
    if name.lower() == "todo__write":  # Goose's list, which would pass for a file's write.
        return Action.TODO
    return next((action for action, p in _PATTERNS.items() if p.fullmatch(bare)), Action.OTHER)
