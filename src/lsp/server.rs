//! What the language server knows, and how notifications change that.

use super::checker::Checker;
use super::wire::Addresses;
use lsp_server::{ErrorCode, Notification};
use questlab_workbench::editor::Workspace;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Uninitialised,
    Serving,
    ShutDown,
}

pub(super) struct Server {
    pub(super) stage: Stage,
    pub(super) workspace: Workspace,
    pub(super) addresses: Addresses,
    pub(super) checker: Checker,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub(super) text_document: Version,
    #[serde(default)]
    pub(super) content_changes: Vec<Text>,
}

#[derive(Deserialize)]
pub(super) struct Version {
    pub(super) uri: String,
    pub(super) version: Option<i64>,
    pub(super) text: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Text {
    pub(super) text: String,
}

impl Server {
    pub(super) fn hear(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<()> {
        let Some(event @ ("didOpen" | "didChange" | "didClose")) =
            method.strip_prefix("textDocument/")
        else {
            return Ok(());
        };
        let Change {
            text_document: file,
            mut content_changes,
        } = serde_json::from_value(params)?;
        let path = self.addresses.learn(&file.uri);
        if event == "didClose" {
            self.workspace.close(&path);
        } else if let Some(text) = file
            .text
            .or(content_changes.pop().map(|change| change.text))
        {
            self.workspace.write(&path, text, file.version);
        }
        self.checker.restart(self.workspace.clone());
        Ok(())
    }
}

pub(super) struct Refusal(pub(super) ErrorCode, pub(super) String);
