"""One HTML page on what a plan cuts and why. It has no script and loads nothing."""

from collections.abc import Iterable, Iterator, Sequence

from inspector.analysis.losses.floor import explain_floor, overridden_locks
from inspector.analysis.losses.forgotten import NOTHING_LOST, missed_in
from inspector.analysis.usage.breakdown import Grouping, groups_of, present_context
from inspector.analysis.usage.cache_break import CACHE_ASSUMPTIONS, cache_break_of, rough_dollars
from inspector.analysis.usage.composition import counting_method
from inspector.analysis.usage.cost import bill_of, dollars, remarks_on
from inspector.bundled import bundled_folder
from inspector.model.labels import compact_number, counted, describe, one_line
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.cascade import Cut
from inspector.pruning.plan import Plan
from inspector.pruning.text.lines import without_escapes
from inspector.sharing.markup import Markup, element, lines
from inspector.sharing.palette import PAPER, ink_on, stage_mark
from inspector.sharing.timeline import timeline_svg
from inspector.tokens.window import window_for

_MOST_CONSUMERS = 10
_FIRST_FORGOTTEN = 12
_HEAD = Markup(
    '<meta charset="utf-8">\n'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'\">\n"
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)


def html_report(plan: Plan, window: int | None = None, as_read: Session | None = None) -> str:
    """Builds the page that tells what a plan cuts and why.

    It names no file, since a path can say more about its owner than they meant to share.
    `as_read` is the session before a repair, which replaces its recorded usage.
    """
    session, weights = plan.session, plan.cascade.weights
    task = next((part for part in session.parts if part.kind is Kind.USER), None)
    title = one_line(session.title or (describe(task) if task else "A session"), 100)
    facts = (session.format_title, session.model, counted(len(session.responses), "response"))
    warnings = (
        None if plan.met else f"Over budget. {explain_floor(plan)}",
        overridden_locks(plan),
        plan.compaction_warning,
    )
    body = (
        element("p", "Session Inspector · what was cut, and why", class_="eyebrow"),
        element("h1", title, dir="auto"),
        element("p", " · ".join(filter(None, facts)), class_="muted"),
        element("div", *_figures(plan, window), *_spent(as_read or session), class_="figures"),
        *(element("p", warning, class_="warning") for warning in warnings if warning),
        _section("Timeline", timeline_svg(plan)),
        _section("Forgotten", _forgotten(plan)),
        _section("Where the context went", _consumers(plan)),
        _section("Cuts by stage", lines(_stages(plan)) or "Nothing is cut."),
        *_kept(plan),
        element("footer", counting_method(weights), " ", CACHE_ASSUMPTIONS),
    )
    style = Markup((bundled_folder("resources") / "report.css").read_text(encoding="utf-8"))
    head = lines((_HEAD, element("title", f"What was cut: {title}"), element("style", style)))
    page = (element("head", head), element("body", element("main", lines(body))))
    return f"<!doctype html>\n{element('html', lines(page), lang='en')}\n"


def _section(heading: str, *content: object) -> Markup:
    return element("section", element("h2", heading), lines(content))


def _figure(figure: str, about: str) -> Markup:
    return element("div", element("strong", figure), element("span", about))


def _figures(plan: Plan, chosen_window: int | None) -> Iterator[Markup]:
    before, after = plan.tokens_before, plan.tokens_after
    window = window_for(plan.cascade.weights, chosen_window).tokens
    change = f"{1 - after / before:.0%} smaller" if after < before else "nothing saved"
    yield _figure(
        f"{compact_number(before)} → {compact_number(after)}", f"estimated tokens, {change}"
    )
    yield _figure(
        f"{before / window:.0%} → {after / window:.0%}", f"of the {compact_number(window)} window"
    )
    cut = {cut.part for cut in plan.cuts}
    words = sum(plan.session.parts[index].is_users_words for index in cut)
    about = f"messages cut, {words or 'none'} of them the user's"
    yield _figure(f"{len(cut):,} of {len(plan.session.live):,}", about)
    if cost := cache_break_of(plan):
        yield _figure(rough_dollars(cost.saving_per_request), f"saved a request. {cost.lines()[1]}")


def _spent(session: Session) -> Iterator[Markup]:
    totals = bill_of(session, window=1).totals
    if totals.cost is not None:
        about = f"spent on {counted(totals.requests, 'request')}, at list prices"
        if totals.unpriced_requests:
            about += f", without {totals.unpriced_requests:,} whose model has none"
        yield _figure(dollars(totals.cost), " ".join((f"{about}.", *remarks_on(totals))))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]], look: str) -> Markup:
    def cell(value: object) -> Markup:
        return element("td", f"{value:,}" if isinstance(value, int) else value)

    head = element("thead", element("tr", *(element("th", heading) for heading in headings)))
    body = element("tbody", lines(element("tr", *map(cell, row)) for row in rows))
    return element("table", head, body, class_=look)


def _named(name: str, category: str) -> Markup:
    swatch = element("i", class_="swatch", style=f"background:{PAPER.categories[category]}")
    return element("span", swatch, element("bdi", name))


def _message(plan: Plan, part: Part) -> Markup:
    return _named(describe(part, plan.session.working_folder), part.kind)


def _forgotten(plan: Plan) -> Markup:
    warnings, missed = missed_in(plan)
    said = [element("p", warning.text) for warning in warnings]
    rows = [
        (lost.part.number, lost.what, element("bdi", one_line(without_escapes(lost.text), 200)))
        for lost in missed
    ]
    headings = ("#", "What", "About")
    if rows:
        said.append(_table(headings, rows[:_FIRST_FORGOTTEN], "forgotten"))
    if rest := rows[_FIRST_FORGOTTEN:]:
        more = element("summary", f"{len(rest):,} more")
        said.append(element("details", more, _table(headings, rest, "forgotten")))
    return lines(said or [element("p", NOTHING_LOST)])


def _consumers(plan: Plan) -> Markup:
    groups = groups_of(present_context(plan.cascade.weights), Grouping.TOOL)[:_MOST_CONSUMERS]
    rows = []
    for group in groups:
        after, colour = group.tokens_after(plan), PAPER.categories[group.category]
        widths = (f"width:{tokens / groups[0].tokens:.1%}" for tokens in (group.tokens, after))
        bars = (element("i", style=f"{width};background:{colour}") for width in widths)
        bar = element("div", *bars, class_="bar")
        rows.append((_named(group.name, group.category), group.remark, bar, group.tokens, after))
    return _table(("What", "Use", "Solid is kept", "Before", "After"), rows, "consumers")


def _stages(plan: Plan) -> Iterator[Markup]:
    """A section for each stage, with its cuts.

    A message that several stages cut stands under each, with what that stage took.
    """
    tokens = list(plan.cascade.weights.tokens)
    taken: dict[str, dict[int, tuple[int, Cut]]] = {}
    for cut in plan.cuts:
        of_stage = taken.setdefault(cut.stage.name, {})
        earlier = of_stage[cut.part][0] if cut.part in of_stage else 0
        of_stage[cut.part] = earlier + tokens[cut.part] - cut.tokens_after, cut
        tokens[cut.part] = cut.tokens_after
    for name, of_stage in taken.items():
        cuts = [of_stage[index] for index in sorted(of_stage)]
        stage, colour = cuts[0][1].stage, PAPER.of_stage(name)
        saved = sum(saved for saved, _ in cuts)
        badge = f"background:{colour};color:{ink_on(colour)}"
        summary = element(
            "summary",
            element("span", stage_mark(name), class_="badge", style=badge),
            element("span", element("b", stage.title), element("small", stage.description)),
            element("span", counted(len(cuts), "message"), class_="muted"),
            element("b", f"{'−' if saved > 0 else '+'}{abs(saved):,}", class_="saved"),
        )
        parts = plan.session.parts
        rows = (
            (
                c.part + 1,
                _message(plan, parts[c.part]),
                c.reason.effect.word_for(plan.session.parts[c.part]),
                str(c.reason),
                saved,
                c.tokens_after,
            )
            for saved, c in cuts
        )
        headings = ("#", "Message", "Fate", "Why", "Saved", "Left")
        yield element("details", summary, _table(headings, rows, "cuts"))


def _kept(plan: Plan) -> Iterator[Markup]:
    parts, sizes = plan.session.parts, plan.cascade.weights.sizes
    if pinned := sorted(plan.cascade.pinned):
        rows = ((index + 1, _message(plan, parts[index]), sizes[index]) for index in pinned)
        yield _section("Pinned", _table(("#", "Message", "Tokens"), rows, "pins"))
    if plan.note:
        about = f"The context note, {plan.note_tokens:,} tokens"
        told = [element("details", element("summary", about), element("pre", plan.note.text))]
        if plan.lines:
            about = f"The trail that stands for the dropped calls, {plan.trail_tokens:,} tokens"
            lines = "\n".join(line.text for line in plan.lines)
            told.append(element("details", element("summary", about), element("pre", lines)))
        yield _section("What the model is told", *told)
