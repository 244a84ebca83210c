"""A Discord modal, asked one field a line."""

from dataclasses import dataclass, field
from typing import Any

import simcord

from bot.cli.simulator.server import Actor


@dataclass(slots=True)
class Form:
    """The text fields that are still to be filled in, and the answers so far."""

    actor: Actor
    shown: simcord.InteractionResult
    title: str
    fields: list[dict[str, Any]]
    answers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_result(cls, actor: Actor, result: simcord.InteractionResult) -> "Form | None":
        """The form that an interaction opened, if it opened one."""
        modal = result.modal
        if modal is None:
            return None
        fields = []
        for row in modal["components"]:
            # A field sits in an action row, or under a label that holds its name.
            for item in row.get("components") or filter(None, [row.get("component")]):
                fields.append(item | {"label": item.get("label") or row.get("label")})
        return cls(actor, result, modal["title"], fields)

    @property
    def question(self) -> str:
        return f"{self.title}\n{self.fields[0]['label']}: type it on the next line."

    def answer(self, text: str) -> None:
        """Fill in the next field. An empty answer keeps what the field already holds."""
        current = self.fields.pop(0)
        self.answers[current["custom_id"]] = text or current.get("value") or ""
