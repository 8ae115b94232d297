"""The wording that marks a sentence as a rule or a decision, and a ticket as the work in hand."""

import re

# What may stand ahead of an imperative: the start of a clause, and a few softening words.
_CLAUSE = r"(?:\A|[,:;(—\u2013] ?|\s-\s|\b(?:and|but|so|please|pls|just|also|remember to|ok|okay) )"
_FLAGS = re.IGNORECASE

_STANDING = re.compile(
    rf"{_CLAUSE}(?:never(?! mind)|always)\s(?!\w+ed\b|\w+[^s]s\b|\w+:)\w"
    r"|\b(?:from now on|going forward|at all times|under no circumstances|no matter what(?! i )"
    r"|(?:should|must|shall) (?:never|always)|can never"
    r"|must not|mustn't|is forbidden|not allowed to)\b"
    r"|\A(?:important|critical|rule|constraint|requirement|remember)\s*[:!,]"
    r"|\b(?:a partir de (?:ahora|agora)|de ahora en adelante|désormais|à partir de maintenant"
    r"|ab jetzt|ab sofort|auf keinen fall|niemals|d'ora in poi|никогда не|впредь)\b"
    rf"|{_CLAUSE}(?:nunca|siempre|sempre|jamás|всегда)\s"
    r"|\bne (?:\w+ ){1,2}jamais\b|\b(?:verwende|benutze|nutze|utilise[sz]?) (?:immer|toujours)\b"
    r"|必须|必須|禁止|务必|始终|永远不|以后都|必ず|絶対に|반드시|절대|항상",
    _FLAGS,
)
_LIMITING = re.compile(
    rf"{_CLAUSE}(?:do not|don't|dont(?! (?:l[ea']|ce|il|elle|j[e']|tu|on|[nv]ous|une?\b)))"
    r"\s(?!know|think|worry|see|have|understand|care|want to|seem|work|exist|match)\w"
    rf"|{_CLAUSE}(?:avoid|make sure(?! it| th(?:ey|at it))|be sure to|no (?:new|more|extra) \w+"
    r"|only (?:use|edit|change|touch|modify|run)"
    r"|only (?:stop|ask) (?:if|when)|keep (?:it )?backwards?.compatib\w+"
    r"|commit after (?:each|every)"
    r"|(?:do|make) (?:individual|separate|small|atomic|meaningful) commits"
    r"|use only|stick (?:to|with)|stop \w+ing|prefer)\b"
    r"|\b(?:must(?! (?:have|'ve) \w+(?:ed|en)\b)|should(?: not|n't)"
    r"|you (?:may not|may only|can only)"
    r"|i prefer|i do(?: not|n'?t) want(?! (?:that|this|it)\W*\Z)"
    r"|(?:has|have|needs?) to (?:stay|remain)"
    r"|without (?:changing|modifying|touching|breaking|editing|asking))\b"
    rf"|{_CLAUSE}(?:keep|leave) .{{1,60}}\b(?:unchanged|as is|as it is|alone|untouched|intact)\b"
    rf"|{_CLAUSE}(?:no (?:uses|toques|cambies|modifiques|borres|hagas)|não (?:use|altere|mexa|faça)"
    r"|non (?:usare|modificare|toccare)|ne \w+ez? pas|evita|evite|évitez?"
    r"|vermeide|bitte (?:nicht|keine?)"
    r"|не \w+(?:ай|яй|уй)(?:те)?|нельзя)\b"
    r"|不要|不能用|不准|不许|请勿|只能|ないで(?:ください|[。ね]|\Z)|지 ?마(?:세요|라)?",
    _FLAGS,
)
_ORDER = re.compile(r"(?:(?:important|critical): )?(?:never|always|do not|don't)\b", _FLAGS)
# A complaint, and the title of a ticket or a finding.
_NO_RULE = re.compile(
    r"(?i:\b(?:that|this|it|which) (?:should|must|can) ?(?:never|not|n't) (?:\w+ )?happen)"
    r"|\A\[?(?:[A-Z]{1,10}-?\d{1,7}|(?i:issue|bug|ticket|finding|story) ?#?\d{1,7})"
    r"\]?(?::| [-—\u2013]|(?<=\]))"
)
_DECIDING = re.compile(
    r"\b(?:(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|opted|settled on|agreed|went with)"
    r"|(?:let'?s|we'll|we will|i'll|i will|we're|i'm) (?:go|going|stick|sticking) with)\b"
    r"|\A(?:(?:design )?decision(?: made)?\s*:\s*\S|(?:decided|going with|agreed:) \w)"
    r"|\b(?:i|we)(?:'ve| have)? (?:deliberately|intentionally) \w"
    r"|\b(?:i|we)(?:'ve| have)? (?:used|kept|left|picked|switched|made)\b.{1,120}"
    r"\b(?:instead of|rather than|on purpose)\b"
    r"|\b(?:let'?s|we'll|we will) (?:use|keep|switch to)\b.{1,120}"
    r"\b(?:instead|rather than|because)\b"
    r"|\b(?:decidimos|he decidido|decidi|nous avons (?:décidé|choisi)|j'ai (?:décidé|choisi)"
    r"|(?:uns|mich) (?:\w+ ){0,6}entschieden|abbiamo deciso|мы решили|я решила?)\b"
    r"|决定(?:用|使用|采用)|ことにし(?:ます|ました|た)|기로 (?:했|결정)",
    _FLAGS,
)
# Each wording in `_DECIDING` and `_DECISIONS_HEADING` has one of these, and few replies do.
_DECIDING_STEMS = (
    "deci", "chose", "opted", "settled on", "agreed", "went with", "go with", "going with",
    "stick with", "sticking with", "deliberately", "intentionally", "instead", "rather than",
    "on purpose", "we'll", "we will", "let's", "lets", "déci", "choisi", "entschieden", "решил",
    "决定", "ことにし", "기로",
)  # fmt: skip
_USER_DECIDING = re.compile(
    rf"{_CLAUSE}(?:use|keep|switch to)\b.{{1,120}}\b(?:instead of|rather than|, not)\b"
    r"|\bi(?:'d| would) (?:rather|prefer) (?:we|to|that we) \w"
    r"|\bi(?:'m| am) (?:fine|ok|okay) (?:with )?(?:changing|breaking|dropping|losing) (?!it|th[ia])"
    r"|\b(?:no need (?:for|to keep)|(?:do not|don't) (?:need|care about)) backwards?.compat"
    r"|\b(?:let'?s|we'll|we will) (?:use|switch to)\s"
    r"(?!it\b|th(?:is|at)\b|.{0,60}\b(?:branch|to (?!avoid|keep|prevent)\w+)\b)",
    _FLAGS,
)
_RULES_HEADING = re.compile(
    r"(?:\w+ ){0,3}(?:rules|constraints|restrictions|conventions|regeln|règles|contraintes|reglas"
    r"|regras|правила)|规则|约束|ルール|制約",
    _FLAGS,
)
_DECISIONS_HEADING = re.compile(r"(?:(?:key|design) )*decisions(?: made| taken)?", _FLAGS)
_REASON = re.compile(
    r"\b(?:because|since|so(?! far)|otherwise|instead of|rather than|due to"
    r"|to (?:avoid|keep|prevent))\b",
    _FLAGS,
)
# What to do about the thing in hand, or how hard to try: over once that step is done.
_ONE_STEP = re.compile(
    r"\b(?:do not|don't|dont) (?:"
    r"(?:add|render|show|display|include|put|write|create|make|read|open|print|fix|do)"
    r" (?:the|this|that|these|those|it|them)\b"
    r"|(?:start|begin|proceed|continue|stop|wait|bother|implement|assume|guess|overthink|rush"
    r"|need|like|get|remember|recall|believe|mind|forget to)\b(?! (?:the|any) )"
    r"|(?:make|assume) (?:any )?(?:assumptions|details)\b|leave them\b)"
    r"|\b(?:make|be) sure\b(?! (?:you )?(?:do not|don't))"
    r"|(?<!\byou )(?<!\bwe )\bshould(?: not|n't)\b"
    r"|\bwithout (?:changing|modifying|touching|breaking|editing) any other\b",
    _FLAGS,
)
_RECURRING = re.compile(
    r"\b(?:always|never|ever|every|each|whenever|before|after|unless|until|anywhere"
    r"|without asking)\b",
    _FLAGS,
)
_GIVES_WORK = re.compile(
    r"\b(?:fix|implement|address|close|resolve|finish|review|see|start|continue|tackle|do|pick up"
    r"|work(?:ing)? on|look (?:at|into)) (?:\w+ ){0,2}\Z"
    r"|\A(?:please )?(?:add|build|fix|implement|migrate|port|write)\b.*(?: for | in |\()\Z",
    re.IGNORECASE,
)
_DELIVERS = re.compile(
    r"\b(?:open(?:ed)?|created|filed|pushed(?: \w+)? to) (?:a |the |draft )*[*\[]*\Z", re.IGNORECASE
)
_QUESTION = re.compile(r"[?\uff1f][\"')]*\Z")

STANDING, LIMITING = 2, 1


def rule_strength(words: str, heading: str, *, in_document: bool = False) -> int:
    """Rates a sentence as a rule: `STANDING` for what is meant to hold from now on, `LIMITING` for
    a plain do-not, else 0.

    A document says much of how things must be, so there only an outright order counts.
    """
    if not _is_statement(words) or _NO_RULE.search(words):
        return 0
    if in_document and not (_ORDER.match(words) or _RULES_HEADING.fullmatch(heading)):
        return 0
    if _STANDING.search(words) or _RULES_HEADING.fullmatch(heading):
        return STANDING
    return LIMITING if _LIMITING.search(words) else 0


def is_about_one_step(words: str) -> bool:
    """Whether all that limits in a sentence concerns the step in hand."""
    if _RECURRING.search(words) or gives_reason(words):
        return False
    rest = _ONE_STEP.sub("_", words)
    return rest != words and not _LIMITING.search(rest)


def gives_reason(words: str) -> bool:
    return bool(_REASON.search(words))


def may_hold_a_decision(reply: str) -> bool:
    """Whether `is_decision` could hold for any sentence of the agent's reply."""
    words = " ".join(reply.casefold().replace("*", "").replace("\u2019", "'").split())
    return any(map(words.__contains__, _DECIDING_STEMS))


def is_decision(words: str, heading: str, *, by_user: bool) -> bool:
    return _is_statement(words) and bool(
        (may_hold_a_decision(words) and _DECIDING.search(words))
        # The agent lists plain descriptions under such a heading too.
        or (_DECISIONS_HEADING.fullmatch(heading) and (by_user or gives_reason(words)))
        or (by_user and _USER_DECIDING.search(words))
    )


def leads_to_work(lead: str, *, by_user: bool) -> bool:
    """Whether the words ahead of a ticket's id give it as work, or say that work went to it.

    An id that is only mentioned says nothing when it is quoted alone.
    """
    return bool((_GIVES_WORK if by_user else _DELIVERS).search(lead))


def _is_statement(words: str) -> bool:
    return not (_QUESTION.search(words) or words.endswith(":"))
