"""A decision as a sentence."""

from oakgall.records.decisions import Action, Decision, Subject

_SENTENCES = {
    Action.JOIN: "{these} are from one block.",
    Action.NOT_SAME: "{these} and {others} are not from one block.",
    Action.SPLIT: "{these} split off from {others}.",
    Action.NAME: "the block of {these} is named “{value}”.",
    Action.LETTER: "the block of {these} is the letter {value}.",
    Action.NOTE: "the block of {these} has the note “{value}”.",
    Action.KIND: "the block of {these} is of the kind “{value}”.",
    Action.EXCLUDE: "the block of {these} is no evidence for a printer{why}.",
    Action.ADD_BOX: "there is an ornament, {these}, on {page}.",
    Action.MOVE_BOX: "{these} has a new box on {page}.",
    Action.DELETE_BOX: "{these}, on {page}, is no ornament.",
    Action.LABEL: "{page} is labelled “{value}”.",
    Action.SCALE: "{about} was scanned at {value} pixels an inch.",
    Action.PRINTER: "“{about}” stands for the printer {value}.",
    Action.UNDO: "an earlier decision is taken back.",
}
_CLEARED = "the block of {these} has no {action}."
_MOST_NAMED = 6  # impressions; a block that is split may have hundreds


def in_words(decision: Decision) -> str:
    """Return what was decided, as a sentence to follow a colon."""
    cleared = decision.action in (Action.NAME, Action.LETTER, Action.NOTE) and not decision.value
    return (_CLEARED if cleared else _SENTENCES[decision.action]).format(
        these=_named(decision, apart=False),
        others=_named(decision, apart=True),
        page=next((f"page {one.place.label} of {one.place.book}" for one in decision.subjects), ""),
        about=decision.about,
        action=decision.action,
        value=decision.value,
        why=decision.value and f" ({decision.value})",
    )


def _named(decision: Decision, *, apart: bool) -> str:
    names = [_name(one) for one in decision.subjects if one.apart == apart]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _name(subject: Subject) -> str:
    """A decision about a book that has been removed has only its place to go by."""
    if subject.impression is None:
        return f"a withdrawn impression ({subject.place.book}, {subject.place.label})"
    return f"no. {subject.impression}"
