"""A game as the person at the table sees it."""

from collections.abc import Iterator, Sequence

from arena.service.play.game import PERSON, BrowserGame
from arena.service.play.person import Question
from arena.web.viewer.outline import Json, deal_outline, kinds, match_outline
from arena.web.viewer.script import DealScript, empty_table
from arena_sdk import seeds
from arena_sdk.president import PASS, Card, DealEnded, DealStarted, Event, Move, Observer, Rules
from arena_sdk.wire import plain_event


def game_state(game: BrowserGame, first_deal: int) -> Json:
    """The outline, the deals from `first_deal` on, and the open question. They come from the seat's own events."""
    spec, replay, question = game.spec, game.replay, game.person.question
    seating = spec.seating or seeds.seating(spec.seed, spec.rules.players)
    deals = _by_deal(game.person.events)
    outlines = [_outline(start, events, seating) for start, events in deals]
    scripts = [_script(spec.rules, start, events, seating) for start, events in deals[first_deal:]]
    match = match_outline(spec.rules, [entrant.name for entrant in spec.entrants], 1, spec.deals, outlines)
    if replay:
        match.update(replay.model_dump(mode="json", include={"points", "faults"}), running=False)
    if match["faults"] and not deals:
        outlines.append(deal_outline(0, 0))
        scripts = [empty_table(spec.rules)]
    if match["faults"] and scripts:
        scripts[-1].fault(match["faults"])
    return {
        "version": game.version,
        "you": PERSON,
        "match": match,
        "deals": [script.to_json() for script in scripts],
        "question": question and _question(question, spec.rules, [deals[-1][0], *deals[-1][1]]),
        "answers": game.person.answers,
        "ending": game.ending,
    }


def _by_deal(events: Sequence[Event]) -> list[tuple[DealStarted, list[Event]]]:
    deals: list[tuple[DealStarted, list[Event]]] = []
    for event in events:
        if isinstance(event, DealStarted):
            deals.append((event, []))
        else:
            deals[-1][1].append(event)
    return deals


def _outline(start: DealStarted, events: Sequence[Event], seating: Sequence[int]) -> Json:
    finish = events[-1].finish if events and isinstance(events[-1], DealEnded) else ()
    return deal_outline(0, start.number, [seating[player] for player in start.players], finish)


def _script(rules: Rules, start: DealStarted, events: Sequence[Event], seating: Sequence[int]) -> DealScript:
    players = [seating[player] for player in start.players]
    script = DealScript(rules, plain_event(start)[1] | {"players": players}, {players.index(PERSON): start.hand})
    for event in events:
        script.add(*plain_event(event))
    return script


def _question(question: Question, rules: Rules, events: Sequence[Event]) -> Json:
    request = question.request
    plays = [move for move in request.legal_moves if not move.is_pass]
    observer = Observer(rules)
    observer.see(events)
    is_legal = observer.view(request.kind).is_legal
    suggestions = {card: next(filter(is_legal, _moves_with(card, plays)), None) for card in request.hand}
    return {
        "number": question.number,
        "kind": request.kind,
        "refusal": question.refusal,
        "give": request.give,
        "table": request.table and request.table.text,
        "plays": [move.text for move in plays],
        "may_pass": PASS in request.legal_moves,
        "suggestions": {str(card): move.text for card, move in suggestions.items() if move},
    } | kinds(rules, [*plays, request.table or PASS])


def _moves_with(card: Card, plays: Sequence[Move]) -> Iterator[Move]:
    """The listed plays that hold `card`, or could: the list leaves out those that differ only in suits."""
    for move in plays:
        if card in move.cards:
            yield move
            continue
        for index, other in enumerate(move.cards):
            if other.rank == card.rank:
                yield Move([*move.cards[:index], card, *move.cards[index + 1 :]], move.stands_for)
