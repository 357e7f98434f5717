"""The protocol's requests, each handed to the module that answers it."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from fuzzylang import __version__
from fuzzylang.errors import FuzzyError
from fuzzylang.lsp import renaming, views
from fuzzylang.lsp.completion import complete
from fuzzylang.lsp.files import OpenFile
from fuzzylang.lsp.hover import describe
from fuzzylang.lsp.symbols import Mention
from fuzzylang.syntax.diagnostics import Diagnostic
from fuzzylang.syntax.edits import Edit
from fuzzylang.syntax.formatter import format_source
from fuzzylang.syntax.source import Span

# Whole texts, because pygls misplaces a partial change below a form feed or U+2028.
server = LanguageServer("fuzzylang", __version__, lsp.TextDocumentSyncKind.Full)
_files: dict[str, OpenFile] = {}


@contextmanager
def _refusing() -> Iterator[None]:
    """A user's mistake fails the request, with a message for the editor to show."""
    try:
        yield
    except FuzzyError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None


def _file(document: lsp.TextDocumentIdentifier) -> OpenFile:
    if document.uri not in _files:
        raise JsonRpcException("that file is not open", lsp.LSPErrorCodes.RequestFailed)
    return _files[document.uri]


def _mention(file: OpenFile, position: lsp.Position) -> Mention | None:
    return file.document.mention_at(file.places.offset(position))


def _alike(file: OpenFile, position: lsp.Position) -> list[tuple[lsp.Range, bool]]:
    """Each place that names what the position does, and whether it is the definition."""
    mention = _mention(file, position)
    alike = file.document.mentions_of(mention.symbol) if mention else []
    return [(file.places.range(other.span), other.defines) for other in alike]


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri

    def publish(findings: list[Diagnostic]) -> None:
        shown = [views.diagnostic(finding, _files[uri].places) for finding in findings]
        version = server.workspace.get_text_document(uri).version
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, shown, version))

    if uri in _files:
        _files[uri].close()
    encoding = lsp.PositionEncodingKind(server.workspace.position_encoding).value
    _files[uri] = OpenFile(params.text_document.text, encoding, publish)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    _files[uri].edit(server.workspace.get_text_document(uri).source)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    _files.pop(uri).close()
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=['"', "`"]))
def completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    file = _file(params.text_document)
    word, offers = complete(file.document, file.places.offset(params.position))
    ticked = file.places.text.startswith("`", *word)
    return [
        lsp.CompletionItem(
            label=offer.text,
            kind=offer.kind,
            detail=offer.detail or None,
            sort_text=f"{rank:05}",
            filter_text=f"`{offer.text.strip('`')}`" if ticked else offer.text.strip("`"),
            text_edit=file.places.edit(Edit(word, offer.text)),
        )
        for rank, offer in enumerate(offers)
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    file = _file(params.text_document)
    mention = _mention(file, params.position)
    if not mention or not (card := describe(file.document, mention.symbol)):
        return None
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, card.markdown())
    return lsp.Hover(content, file.places.range(mention.span))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    alike = _alike(_file(params.text_document), params.position)
    return [lsp.Location(params.text_document.uri, place) for place, defines in alike if defines]


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    return [
        lsp.Location(params.text_document.uri, place)
        for place, defines in _alike(_file(params.text_document), params.position)
        if params.context.include_declaration or not defines
    ]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def highlight(params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    alike = _alike(_file(params.text_document), params.position)
    return [lsp.DocumentHighlight(place) for place, _ in alike]


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
    file = _file(params.text_document)
    if not (mention := _mention(file, params.position)):
        return None
    with _refusing():
        renaming.require_renamable(file.document, mention.symbol)
    return lsp.PrepareRenamePlaceholder(file.places.range(mention.span), mention.symbol.name)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    file = _file(params.text_document)
    if not (mention := _mention(file, params.position)):
        return None
    with _refusing():
        edits = renaming.rename(file.places.text, mention.symbol, params.new_name)
    return lsp.WorkspaceEdit({params.text_document.uri: [*map(file.places.edit, sorted(edits))]})


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    file = _file(params.text_document)
    return views.outline(file.document, file.places)


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    file = _file(params.text_document)
    old = file.places.text
    new = old if file.document.parsed.diagnostics else format_source(file.document.source)
    return [] if new == old else [file.places.edit(Edit(Span(0, len(old)), new))]


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    file = _file(params.text_document)
    return [*views.fixes(file.document, file.places, params.text_document.uri, params.range)]


@server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
async def verdicts(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    file = _file(params.text_document)
    review = await file.review()
    return [views.verdict(test, file.places) for test in review.tests] if review else []


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def results(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    file = _file(params.text_document)
    tests = review.tests if (review := await file.review()) else []
    hints = (hint for test in tests for hint in views.results(test, file.places))
    return [hint for hint in hints if params.range.start <= hint.position <= params.range.end]


@server.feature(
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend([*views.COLOURS.values()], [])
)
def colours(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return lsp.SemanticTokens(views.colours(_file(params.text_document).places))
