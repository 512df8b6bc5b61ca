//! The Language Server Protocol, over `workbench::editor`.
//!
//! This thread answers requests, which are all quick. Another checks the files, and each edit cancels it.

mod checker;
mod requests;
mod wire;

use crate::cli::{Exit, note};
use checker::Checker;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use questlab::pddl::{Diagnostic, Error};
use questlab::workbench::editor::Workspace;
use serde::Deserialize;
use serde_json::json;
use wire::Addresses;

struct Server {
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
}

/// Whether the editor asked it to shut down before it went.
fn converse(connection: &Connection) -> Result<bool, Box<dyn std::error::Error>> {
    let (id, _) = connection.initialize_start()?;
    let about = json!({ "name": "questlab", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(
        id,
        json!({ "capabilities": requests::capabilities(), "serverInfo": about }),
    )?;
    let addresses = Addresses::default();
    let sender = connection.sender.clone();
    let checker = Checker::start(addresses.clone(), move |message| _ = sender.send(message));
    let mut server = Server { workspace: Workspace::default(), addresses, checker };
    let mut is_shut_down = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                is_shut_down |= request.method == "shutdown";
                let response = match server.answer(&request.method, request.params) {
                    Ok(result) => Response::new_ok(request.id, result),
                    Err(Refusal(code, why)) => Response::new_err(request.id, code as i32, why),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                if let Err(cause) = server.hear(notification) {
                    note(format_args!("warning: a notification was ignored: {cause}"));
                }
            }
            Message::Response(_) => {}
        }
    }
    Ok(is_shut_down)
}

struct Refusal(ErrorCode, String);

/// Serves one editor on standard input and output.
pub(crate) fn serve() -> Result<Exit, Error> {
    // The threads of input and output are not joined: one may be blocked on reading for ever.
    let (connection, _threads) = Connection::stdio();
    match converse(&connection) {
        Ok(true) => Ok(Exit::Success),
        Ok(false) => Ok(Exit::CheckFailed),
        Err(cause) => {
            Err(Diagnostic::error(format!("the editor did not keep to the protocol: {cause}"))
                .into())
        }
    }
}
