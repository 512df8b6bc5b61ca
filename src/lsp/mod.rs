//! The Language Server Protocol, over `workbench::editor`.
//!
//! This thread answers requests, which are all quick. Another checks the files, and each edit cancels it.

mod checker;
mod framing;
mod requests;
mod server;
mod wire;

use crate::cli::{Exit, note};
use checker::Checker;
use lsp_server::{Message, Request, Response};
use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::editor::Workspace;
use serde_json::json;
use server::{Refusal, Server, Stage};
use wire::Addresses;

/// Serves one editor on standard input and output.
pub(crate) fn serve() -> Result<Exit, Error> {
    let addresses = Addresses::default();
    let checker = Checker::start(addresses.clone(), |message| framing::send(json!(message)));
    let mut server = Server {
        stage: Stage::Uninitialised,
        workspace: Workspace::default(),
        addresses,
        checker,
    };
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
    Ok(if server.stage == Stage::ShutDown {
        Exit::Success
    } else {
        Exit::CheckFailed
    })
}
