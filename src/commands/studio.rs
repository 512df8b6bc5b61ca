use crate::cli::{Exit, Output, note};
use crate::studio::{self, Folder, Guard};
use questlab_pddl::{Diagnostic, Error};
use serde_json::json;
use std::fmt::Display;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

/// Open a page on which to see worlds, watch personas, follow quests and play the games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab studio my-worlds")]
pub(crate) struct Studio {
    /// The folder to show and to save in [default: only the bundled examples]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Use this secret in the address, so that with --port an open page outlives a restart [default: a new one]
    #[arg(long, value_parser = parse_token)]
    token: Option<String>,
}

fn parse_token(text: &str) -> Result<String, &'static str> {
    let is_sound = text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_sound
        .then(|| text.into())
        .ok_or("expected 16 or more letters and digits")
}

fn cannot<Cause: Display>(what: impl Display) -> impl Fn(Cause) -> Diagnostic {
    move |cause| Diagnostic::error(format!("cannot {what}: {cause}"))
}

impl Studio {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let folder = Folder::new(self.folder.as_deref())?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port))
            .map_err(cannot(format!("listen on port {}", self.port)))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(cannot("make a token"))?;
        let guard = Guard {
            port: listener.local_addr().map_err(cannot("listen"))?.port(),
            token: self
                .token
                .unwrap_or_else(|| format!("{:032x}", u128::from_le_bytes(secret))),
        };
        let address = guard.address();
        output.finish(
            Exit::Success,
            &json!({ "address": address }),
            format!("{address}\n"),
        );
        note("Ctrl-C stops the studio.");
        if !self.no_open && open::that_detached(&address).is_err() {
            note("No browser could be started, so open that address yourself.");
        }
        studio::serve(listener, guard, folder).map_err(cannot("serve"))?;
        Ok(Exit::Success)
    }
}
