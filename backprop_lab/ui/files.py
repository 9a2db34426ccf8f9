"""Save, open, link and export; and the copy kept in the browser against a reload."""

from typing import TYPE_CHECKING

from ..model import saving
from ..model.comparing import changes_made
from .inbox import Inbox
from .piece import Panel, Piece

if TYPE_CHECKING:
    from .bench import Bench

MOST_KEPT = 150_000  # numbers in one's own data; a browser keeps about 5 MB for a site


class Files(Panel):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.inbox = Inbox(saving.MOST_BYTES)
        self._kept = self.lab.now
        self.widget = Piece(
            bench,
            "files",
            "snapshot",
            save=lambda: ("experiment.json", saving.to_text(self.lab.now)),
            piece=self.inbox.piece,
            open=lambda: self.lab.restore(self.inbox.take(), wait=False),
            refuse=self.refuse,
            link=self.link,
            export=self.export,
            keep=self.keep,
        )

    def refuse(self, reason: str) -> None:
        raise ValueError(reason)

    def link(self, page: str | None) -> dict[str, str]:
        try:
            address = self.lab.link(page, **self.bench.view_query())
        except ValueError as error:
            return {"note": str(error)}
        note = "It opens this problem and these settings, at the start of the run."
        if changes_made(self.lab.history):
            note += (
                " The changes made during the run do not fit in a link: save the file for those."
            )
        if "//127.0.0.1" in address or "//localhost" in address:
            note += " Whoever opens it needs backprop-lab running on their own computer."
        return {"address": address, "note": note}

    def export(self, kind: str) -> tuple[str, str]:
        from ..model.export import EXPORTS

        text = self.lab.export(kind)
        return EXPORTS[kind][0], text

    def is_fresh(self) -> bool:
        return self.lab.state is not self._kept.state or self.lab.setup is not self._kept.setup

    def keep(self) -> dict[str, str] | None:
        """Nothing until the user has changed something, or a new tab would replace their work."""
        now, data = self.lab.now, self.lab.data
        if not self.is_fresh() or self.lab.rule:
            return None
        self._kept = now
        self.draw()
        if (
            not isinstance(now.setup.source, str)
            and data.patterns.size + data.targets.size > MOST_KEPT
        ):
            return {"label": data.name}
        return {
            "label": f"{data.name}, epoch {now.epoch:,}",
            "text": saving.to_text(now, with_data=False),
        }

    def draw(self) -> None:
        # `fresh` turns true once after each `keep`, so an idle page sends nothing.
        self.widget.state = {"limit": saving.MOST_BYTES, "fresh": self.is_fresh()}
