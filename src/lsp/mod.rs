//! The Language Server Protocol, over `workbench::editor`.
//!
//! This thread answers requests, which are all quick. Another checks the files, and each edit cancels it.

mod checker;
mod framing;
mod requests;
mod wire;

use crate::cli::{Exit, note};
use checker::Checker;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::editor::Workspace;
use serde::Deserialize;
use serde_json::{Value, json};
use wire::Addresses;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Uninitialised,
    Serving,
    ShutDown,
}

struct Server {
    stage: Stage,
    workspace: Workspace,
    addresses: Addresses,
    checker: Checker,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    text_document: Version,
    #[serde(default)]
    content_changes: Vec<Text>,
}

#[derive(Deserialize)]
struct Version {
    uri: String,
    version: Option<i64>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

impl Server {
    fn hear(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let Some(event @ ("didOpen" | "didChange" | "didClose")) =
            method.strip_prefix("textDocument/")
        else {
            return Ok(());
        };
        let Change { text_document: file, mut content_changes } = serde_json::from_value(params)?;
        let path = self.addresses.learn(&file.uri);
        if event == "didClose" {
            self.workspace.close(&path);
        } else if let Some(text) = file.text.or(content_changes.pop().map(|change| change.text)) {
            self.workspace.write(&path, text, file.version);
        }
        self.checker.restart(self.workspace.clone());
        Ok(())
    }

    fn respond(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match (self.stage, method) {
            (Stage::Uninitialised, "initialize") => {
                self.stage = Stage::Serving;
                let about = json!({ "name": "questlab", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": requests::capabilities(), "serverInfo": about }))
            }
            (Stage::Uninitialised, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
            }
            (Stage::Serving, "initialize") => {
                Err(Refusal(ErrorCode::InvalidRequest, "`initialize` comes only once".into()))
            }
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => self.answer(method, params),
            (Stage::ShutDown, _) => {
                Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into()))
            }
        }
    }
}

struct Refusal(ErrorCode, String);

/// Serves one editor on standard input and output.
pub(crate) fn serve() -> Result<Exit, Error> {
    let addresses = Addresses::default();
    let checker = Checker::start(addresses.clone(), |message| framing::send(json!(message)));
    let mut server =
        Server { stage: Stage::Uninitialised, workspace: Workspace::default(), addresses, checker };
    let mut input = std::io::stdin().lock();
    let broken =
        |cause| Diagnostic::error(format!("the editor did not keep to the protocol: {cause}"));
    while let Some(body) = framing::read_body(&mut input).map_err(broken)? {
        match framing::parse(&body) {
            Ok(Message::Request(Request { id, method, params })) => {
                framing::send(json!(match server.respond(&method, params) {
                    Ok(result) => Response::new_ok(id, result),
                    Err(Refusal(code, why)) => Response::new_err(id, code as i32, why),
                }));
            }
            Ok(Message::Notification(notification)) if notification.method == "exit" => break,
            Ok(Message::Notification(notification)) if server.stage == Stage::Serving => {
                if let Err(cause) = server.hear(notification) {
                    note(format_args!("warning: a notification was ignored: {cause}"));
                }
            }
            Ok(_) => {}
            Err(reply) => framing::send(reply),
        }
    }
    Ok(if server.stage == Stage::ShutDown { Exit::Success } else { Exit::CheckFailed })
}
