"""`questlab lsp`, driven by a real client."""

import asyncio
import sys
import unicodedata

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

import questlab

SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "questlab", "lsp"])


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: LanguageClient):
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    """An open file. All test texts keep to characters of one UTF-16 unit."""

    def __init__(self, client, path, text=None):
        self.client, self.uri, self.version = client, path.as_uri(), 1
        self.text = path.read_text(encoding="utf-8") if text is None else text
        self.id = lsp.TextDocumentIdentifier(self.uri)
        item = lsp.TextDocumentItem(self.uri, "pddl", 1, self.text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def change(self, text):
        assert text != self.text
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        version = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(version, changes))

    def at(self, marked):
        """The position of the bar in a part of the text."""
        before = self.text[: self.text.index(marked.replace("|", "")) + marked.index("|")]
        return lsp.Position(before.count("\n"), len(before.rpartition("\n")[2]))

    def offset(self, position):
        return sum(map(len, self.text.splitlines(True)[: position.line])) + position.character

    def marked(self, where):
        return self.text[self.offset(where.start) : self.offset(where.end)]

    def edited(self, edit):
        text = self.text
        for one in sorted(
            edit.changes.get(self.uri, []), key=lambda one: -self.offset(one.range.start)
        ):
            text = (
                text[: self.offset(one.range.start)]
                + one.new_text
                + text[self.offset(one.range.end) :]
            )
        return text

    async def until(self, is_ready):
        for _ in range(3000):
            found = self.client.diagnostics.get(self.uri)
            if found is not None and is_ready(found):
                return list(found)
            await asyncio.sleep(0.01)
        raise AssertionError(found)

    async def errors(self, *codes):
        def of(found):
            return [one for one in found if one.severity == lsp.DiagnosticSeverity.Error]

        return of(await self.until(lambda found: [one.code for one in of(found)] == list(codes)))

    async def fixes(self, diagnostic):
        params = lsp.CodeActionParams(
            self.id, diagnostic.range, lsp.CodeActionContext([diagnostic])
        )
        return {
            fix.title: fix.edit for fix in await self.client.text_document_code_action_async(params)
        }

    async def completions(self, marked):
        params = lsp.CompletionParams(self.id, self.at(marked))
        return [item.label for item in await self.client.text_document_completion_async(params)]

    async def rename(self, marked, name):
        return await self.client.text_document_rename_async(
            lsp.RenameParams(self.id, self.at(marked), name)
        )


@pytest.fixture
def domain(client, castle):
    return Buffer(client, castle / "domain.pddl")


@pytest.fixture
def problem(client, castle):
    return Buffer(client, castle / "évasion.pddl")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
async def test_a_misspelt_name_is_marked_and_fixed(problem, form):
    sound = unicodedata.normalize(form, problem.text).replace("\n", "\r\n")
    problem.change(sound.replace(" cave) (lies", " cvae) (lies"))
    [error] = await problem.errors("undeclared-object")
    assert problem.marked(error.range) == "cvae"
    assert problem.edited((await problem.fixes(error))["Change `cvae` to `cave`"]) == sound


@pytest.mark.parametrize(
    ("right", "slip"), [("(path ?from ?to)", "(path ?from ?to"), ("(held ?i))))", "(held ?i)))))")]
)
async def test_one_parenthesis_does_not_silence_the_rest(domain, right, slip):
    typo = domain.text.replace("(at ?r) (lies", "(at ?r) (lys")
    domain.change(typo.replace(right, slip))
    parenthesis, other = await domain.errors("syntax", "undeclared-symbol")
    assert domain.marked(other.range) == "lys"
    [fix] = (await domain.fixes(parenthesis)).values()
    assert domain.edited(fix) == typo


@pytest.mark.parametrize(
    ("old", "new", "code", "title"),
    [
        (
            "(held ?i))))",
            "(held ?i) (vu ?i ?r))))",
            "symbol",
            "predicate `(vu ?x1 - item ?x2 - room)`",
        ),
        ("(> (hp)", "(> (énergie)", "symbol", "function `(énergie)`"),
        ("(at ?r) (lies", "(at ?elsewhere) (lies", "variable", "parameter `?elsewhere - room`"),
        ("(?i - item ?r - room)", "(?i - item ?r - room ?b - bête)", "type", "type `bête`"),
    ],
)
async def test_a_missing_declaration_is_written(domain, old, new, code, title):
    domain.change(domain.text.replace(old, new))
    [error] = await domain.errors(f"undeclared-{code}")
    domain.change(domain.edited((await domain.fixes(error))[f"Declare the {title}"]))
    await domain.errors()


async def test_a_missing_object_gets_the_type_that_its_use_implies(problem):
    problem.change(
        problem.text.replace("(path entrée cave)", "(path entrée cave) (path cave forêt)")
    )
    [error] = await problem.errors("undeclared-object")
    problem.change(
        problem.edited((await problem.fixes(error))["Declare the object `forêt - room`"])
    )
    await problem.errors()


@pytest.mark.parametrize(("old", "new"), [("    (fits doré cave)\n", ""), ("(hp) 10", "(hp) 2.0")])
async def test_an_unsolvable_task_is_explained_and_repaired(domain, problem, old, new):
    problem.change(problem.text.replace(old, new))
    found = await problem.until(lambda found: any("gives a plan" in one.message for one in found))
    [warning] = [one for one in found if one.code == "unsolvable"]
    assert problem.marked(warning.range) == ":goal" and warning.related_information
    for edit in (await problem.fixes(warning)).values():
        assert questlab.parse(domain.edited(edit), problem.edited(edit)).plan().status == "solved"


async def test_a_problem_is_checked_again_when_its_domain_changes(client, problem, castle, texts):
    await problem.errors()
    changed = texts[0].replace("path", "way")
    (castle / "domain.pddl").write_text(changed, encoding="utf-8")
    await problem.errors("undeclared-symbol")
    Buffer(client, castle / "domain.pddl", texts[0])
    await problem.errors()


async def test_an_edit_is_checked_while_a_slow_check_was_under_way(client, tmp_path):
    text = """(define (domain d) (:predicates (p ?a ?b ?c ?d ?e ?f) (q ?a) (r))
      (:action a :parameters (?a ?b ?c ?d ?e ?f)
        :precondition (and (not (q ?a)) (= ?a ?f) (not (= ?f ?a))) :effect (p ?a ?b ?c ?d ?e ?f)))
      (define (problem p) (:domain d) (:objects {}) (:goal (r)))"""
    both = Buffer(client, tmp_path / "both.pddl", text.format(" ".join(f"o{n}" for n in range(99))))
    await both.errors()
    both.change(both.text.replace("(:goal (r))", "(:goal (q ?x))"))
    await both.errors("undeclared-variable")


async def test_completion_knows_types_in_a_half_written_file(domain, problem):
    problem.change(problem.text.replace("(at entrée) ", "(lies \n (fits do\n (at entrée) "))
    assert await problem.completions("(lies |\n") == ["doré", "rose"]
    assert await problem.completions("(fits do|\n") == ["doré"]
    assert await problem.completions("(path entrée |cave") == ["entrée", "cave"]
    assert await domain.completions("(fits |?k ?to") == ["?k"]
    assert await domain.completions("(decrease (|hp") == ["hp", "toll"]
    assert await domain.completions("?k - |clé)") == ["room", "item", "clé", "object"]


async def test_hover_definition_references_and_outline(client, problem, castle):
    cursor = (problem.id, problem.at("(a|t entrée)"))
    hover = await client.text_document_hover_async(lsp.HoverParams(*cursor))
    assert hover.contents.value == "predicate (at ?r - room)\nWhere the hero stands."
    place = await client.text_document_definition_async(lsp.DefinitionParams(*cursor))
    assert (place.uri, place.range.start) == ((castle / "domain.pddl").as_uri(), lsp.Position(5, 5))
    places = await client.text_document_references_async(
        lsp.ReferenceParams(lsp.ReferenceContext(False), *cursor)
    )
    assert [one.uri == problem.uri for one in places] == [True] * 2 + [False] * 4
    outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(problem.id))
    assert [one.name for one in outline] == [":domain", ":objects", ":init", ":goal"]
    assert [one.name for one in outline[1].children] == ["entrée", "cave", "doré", "rose"]


async def test_rename_reaches_closed_problems_and_keeps_to_scopes(domain, castle):
    edit = await domain.rename("(f|its ?k - clé", "ouvre-à")
    assert domain.edited(edit) == domain.text.replace("fits", "ouvre-à")
    assert len(edit.changes[(castle / "évasion.pddl").as_uri()]) == 1
    edit = await domain.rename("(at ?|r) (lies", "pièce")
    first, _, take = domain.text.partition("(:action take")
    assert domain.edited(edit) == first + "(:action take" + take.replace("?r", "?pièce")
    for name in ["held", "two words", "and"]:
        with pytest.raises(JsonRpcException):
            await domain.rename("(f|its ?k - clé", name)


async def test_hddl_has_tasks_to_complete_and_rename(client, tmp_path):
    hddl = Buffer(
        client,
        tmp_path / "domain.hddl",
        """(define (domain d) (:predicates (là))
          (:task aller :parameters ())
          (:method m :parameters () :task (aller) :ordered-subtasks (and (t1 (marchez))))
          (:action marcher :parameters () :effect (là)))""",
    )
    [error] = await hddl.until(lambda found: any("marchez" in one.message for one in found))
    assert "Change `marchez` to `marcher`" in await hddl.fixes(error)
    assert await hddl.completions("(t1 (|marchez") == ["aller", "marcher"]
    assert hddl.edited(await hddl.rename("(al|ler)", "partir")) == hddl.text.replace(
        "aller", "partir"
    )


async def test_a_fragment_is_checked_within_its_space(client, castle):
    (castle / "fragments").mkdir()
    (castle / "personas.toml").write_text(
        'measures.steps = { counted = "per-step" }\npersonas.P = { steps = -1 }'
    )
    (castle / "space.toml").write_text(
        'problem = "évasion.pddl"\n[[gene]]\nname = "gem"', encoding="utf-8"
    )
    path = castle / "fragments" / "gem.pddl"
    fragment = Buffer(
        client,
        path,
        "(define (fragment gem) (:objects émeraude - item) (:init (lies émeraude cvae)",
    )
    *_, error = await fragment.errors("syntax", "syntax", "undeclared-object")
    assert fragment.marked(error.range) == "cvae"
    assert await fragment.completions("émeraude |cvae") == ["entrée", "cave"]
