"""An editor: pygls's client, talking to `fuzzylang lsp` over standard input and output."""

import asyncio
import re
import sys
from collections import defaultdict
from itertools import count

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

PATIENCE = 120


class Editor:
    def __init__(self, encoding="utf-16"):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("tests", "0")
        self.codec, self.width = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}[encoding]
        self.published, self.complaints = defaultdict(asyncio.Queue), []
        self.numbers = count()

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri].put_nowait(params)

        @self.client.feature(lsp.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.complaints.append(params.message)

        self.wait(self.client.start_io(sys.executable, "-m", "fuzzylang", "lsp"))
        general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        hello = lsp.InitializeParams(lsp.ClientCapabilities(general=general))
        self.capabilities = self.wait(self.client.initialize_async(hello)).capabilities
        self.client.initialized(lsp.InitializedParams())

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE))

    def open(self, text):
        return Buffer(self, f"file:///rules{next(self.numbers)}.fuzz", text)

    def quit(self):
        self.wait(self.client.shutdown_async(None))
        self.client.exit(None)
        self.wait(self.client.stop())
        self.loop.close()
        return self.client._server.returncode


class Buffer:
    """An open file. A place in it is a piece of its text, with `|` for the cursor."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self.id = lsp.TextDocumentIdentifier(uri)
        item = lsp.TextDocumentItem(uri, "fuzzylang", 1, text)
        editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.editor.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(self.version, self.uri),
                [lsp.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def close(self):
        self.editor.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.id))

    def diagnostics(self):
        """The next that the server publishes for this version."""
        while True:
            params = self.editor.wait(self.editor.published[self.uri].get())
            if params.version in (self.version, None):
                return params.diagnostics

    def ask(self, method, place=None, **fields):
        method = f"textDocument/{method}"
        fields |= {"position": self.position(place)} if place else {}
        params = lsp.METHOD_TO_TYPES[method][2](text_document=self.id, **fields)

        async def request():
            return await self.editor.client.protocol.send_request_async(method, params)

        return self.editor.wait(request())

    def position(self, place):
        offset = self.text.rindex(place.replace("|", "")) + place.index("|")
        lines = self.text[:offset].split("\n")
        column = len(lines[-1].encode(self.editor.codec)) // self.editor.width
        return lsp.Position(len(lines) - 1, column)

    def offset(self, position):
        lines = re.split("(?<=\n)", self.text)
        head = lines[position.line].encode(self.editor.codec)
        head = head[: position.character * self.editor.width].decode(self.editor.codec)
        return sum(map(len, lines[: position.line])) + len(head)

    def __getitem__(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = self.offset(edit.range.start), self.offset(edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def renamed(self, place, name):
        return self.edited(self.ask("rename", place, new_name=name).changes[self.uri])
