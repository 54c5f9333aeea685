"""An assistant's Markdown as a column of text, code blocks and tables."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.widgets.code_block import CodeBlock
from flagpost_ui.widgets.controls import discard
from flagpost_ui.widgets.markdown import MarkdownTable, MarkdownView
from flagpost_ui.widgets.markdown_blocks import split_blocks


class Prose(QWidget):
    """Shows Markdown, and reuses its widgets as the text grows."""

    def __init__(self, name: str, row_actions: RowActions) -> None:
        super().__init__()
        self._name, self._row_actions = name, row_actions
        self._views: list[tuple[str, CodeBlock | MarkdownView]] = []  # each with its block's kind
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(6)

    def grow_to(self, text: str) -> None:
        blocks = split_blocks(text)
        kinds = [block.kind for block in blocks]
        while [kind for kind, _ in self._views] != kinds[: len(self._views)]:
            _, stale = self._views.pop()
            self._layout.removeWidget(stale)
            discard(stale)
        for kind in kinds[len(self._views) :]:
            self._views.append((kind, self._make(kind)))
            self._layout.addWidget(self._views[-1][1])
        for block, (_, view) in zip(blocks, self._views, strict=True):
            if isinstance(view, CodeBlock):
                view.show_code(block.text, block.language)
            else:
                view.grow_to(block.text)
            view.show()

    def _make(self, kind: str) -> CodeBlock | MarkdownView:
        if kind == "code":
            return CodeBlock()
        root = self._row_actions.root
        if kind == "table":
            view: MarkdownView = MarkdownTable(self.tr("Table"), root)
        else:
            view = MarkdownView(self._name, root)
        view.file_activated.connect(self._row_actions.file_activated)
        return view
