//! The answer to each request.

use super::server::{Refusal, Server, Stage};
use super::wire::{path_of, range};
use lsp_server::ErrorCode;
use questlab_pddl::Diagnostic;
use questlab_workbench::editor::{Completion, Document, Heading, Position};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) fn capabilities() -> Value {
    json!({
        // Each change brings the whole text.
        "textDocumentSync": { "openClose": true, "change": 1 },
        "completionProvider": { "triggerCharacters": ["(", "?", ":"] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

/// The protocol's numbers for a kind of name, which choose its icon.
struct Icon {
    completion: u8,
    symbol: u8,
}

fn icon(what: &str) -> Icon {
    let (completion, symbol) = match what {
        "type" => (7, 5),
        "constant" | "object" => (21, 14),
        "predicate" => (10, 7),
        "function" => (3, 12),
        "action" | "task" | "method" => (2, 6),
        "variable" => (6, 13),
        "keyword" => (14, 20),
        _ => (9, 3),
    };
    Icon { completion, symbol }
}

fn symbol(heading: &Heading) -> Value {
    json!({
        "name": heading.title,
        "detail": heading.what,
        "kind": icon(heading.what).symbol,
        "range": range(&heading.whole),
        "selectionRange": range(&heading.place),
        "children": heading.parts.iter().map(symbol).collect::<Vec<_>>(),
    })
}

fn field<'v, T: Deserialize<'v>>(params: &'v Value, pointer: &str) -> Result<T, Refusal> {
    let value = params.pointer(pointer).unwrap_or(&Value::Null);
    T::deserialize(value)
        .map_err(|cause| Refusal(ErrorCode::InvalidParams, format!("{pointer}: {cause}")))
}

fn failed(fault: &Diagnostic) -> Refusal {
    Refusal(ErrorCode::RequestFailed, fault.message().into())
}

impl Server {
    pub(super) fn respond(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match (self.stage, method) {
            (Stage::Uninitialised, "initialize") => {
                self.stage = Stage::Serving;
                let about = json!({ "name": "questlab", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": capabilities(), "serverInfo": about }))
            }
            (Stage::Uninitialised, _) => Err(Refusal(
                ErrorCode::ServerNotInitialized,
                "`initialize` comes first".into(),
            )),
            (Stage::Serving, "initialize") => Err(Refusal(
                ErrorCode::InvalidRequest,
                "`initialize` comes only once".into(),
            )),
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => self.answer(method, params),
            (Stage::ShutDown, _) => Err(Refusal(
                ErrorCode::InvalidRequest,
                "the server is shut down".into(),
            )),
        }
    }

    fn completions(&self, document: &Arc<Document>, offset: usize) -> Value {
        let Some((place, completions)) = self.workspace.complete(document, offset) else {
            return json!([]);
        };
        let range = range(&place);
        let item = |Completion { text, what, detail }| json!({ "label": text, "kind": icon(what).completion, "detail": detail, "textEdit": { "range": range, "newText": text } });
        completions.into_iter().map(item).collect()
    }

    fn quick_fixes(&self, document: &Arc<Document>, [start, end]: [Position; 2]) -> Value {
        let mut actions = Vec::new();
        for finding in self.checker.findings_in(document) {
            // Editors ask at the cursor, which is seldom on the very word.
            let [first, last] = finding.place.positions();
            if first.line <= end.line && start.line <= last.line {
                actions.extend(self.workspace.fixes(&finding).iter().map(|fix| {
                    json!({
                        "title": fix.title,
                        "kind": "quickfix",
                        "diagnostics": [self.addresses.diagnostic(&finding)],
                        "edit": self.addresses.changes(&fix.edits),
                    })
                }));
            }
        }
        actions.into()
    }

    pub(super) fn answer(&self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Self {
            workspace,
            addresses,
            ..
        } = self;
        let document = || {
            let path = path_of(field(&params, "/textDocument/uri")?);
            workspace
                .document(&path)
                .map_err(|error| failed(&error.diagnostics()[0]))
        };
        let cursor = || {
            let document = document()?;
            Ok((document.offset(field(&params, "/position")?), document))
        };
        Ok(match method {
            "textDocument/completion" => {
                let (offset, document) = cursor()?;
                self.completions(&document, offset)
            }
            "textDocument/hover" => {
                let (offset, document) = cursor()?;
                json!(workspace.hover(&document, offset).map(|(place, text)| {
                    json!({ "range": range(&place), "contents": { "kind": "plaintext", "value": text } })
                }))
            }
            "textDocument/definition" => {
                let (offset, document) = cursor()?;
                json!(
                    workspace
                        .definition(&document, offset)
                        .map(|place| addresses.location(&place))
                )
            }
            "textDocument/references" => {
                let (offset, document) = cursor()?;
                let with_declaration: Option<bool> = field(&params, "/context/includeDeclaration")?;
                let places =
                    workspace.references(&document, offset, with_declaration != Some(false));
                places
                    .iter()
                    .map(|place| addresses.location(place))
                    .collect()
            }
            "textDocument/rename" => {
                let (offset, document) = cursor()?;
                let edits = workspace.rename(&document, offset, field(&params, "/newName")?);
                addresses.changes(&edits.map_err(|fault| failed(&fault))?)
            }
            "textDocument/documentSymbol" => document()?.outline().iter().map(symbol).collect(),
            "textDocument/codeAction" => self.quick_fixes(
                &document()?,
                [
                    field(&params, "/range/start")?,
                    field(&params, "/range/end")?,
                ],
            ),
            _ => {
                return Err(Refusal(
                    ErrorCode::MethodNotFound,
                    format!("`{method}` is not served"),
                ));
            }
        })
    }
}
