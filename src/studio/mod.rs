//! The studio's server. It keeps no state: each request names its files and all that was done since.
//!
//! So a saved file shows in the next answer, a view's address is all that a reload needs, and a request
//! that the page drops is simply cancelled.

mod catalogue;
mod folder;
mod games;
mod guard;
mod hierarchies;
mod plays;
mod quests;
mod saving;
mod spaces;
mod testing;
mod tiles;
mod worlds;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
pub(crate) use folder::Folder;
pub(crate) use guard::Guard;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::{Engine, EngineConfig};
use questlab_search::planner::Limits;
use questlab_task::GroundOptions;
use questlab_workbench::web;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;

const MAX_REQUEST_BYTES: usize = 16 << 20;
const PLAN_MEMORY: u64 = 2 << 30;
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

type Answer = Result<Value, Error>;

/// One request, with what it may use.
struct Call<'c> {
    folder: &'c Folder,
    body: &'c [u8],
    limits: &'c Limits,
}

impl Call<'_> {
    /// A request's keys may be read in several groups.
    fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(self.body)
            .map_err(|cause| Diagnostic::error(format!("the request is not valid: {cause}")).into())
    }

    fn ground(&self) -> GroundOptions {
        let mut options = GroundOptions::default();
        options.cancellation = self.limits.cancellation.clone();
        options
    }

    fn search_limits(&self) -> Limits {
        let mut limits = self.limits.clone();
        limits.max_memory = Some(PLAN_MEMORY);
        limits
    }

    fn engine(&self, engine: Engine) -> EngineConfig {
        let mut config = EngineConfig::new(engine);
        config.cancellation = self.limits.cancellation.clone();
        config
    }

    fn answer(&self, name: &str) -> Answer {
        match name {
            "stamp" => Ok(json!(self.folder.stamp())),
            "catalogue" => Ok(self.catalogue()),
            "lints" => self.lints(),
            "plan" => self.plan(),
            "follow" => self.follow(),
            "standing" => self.standing(),
            "diagnosis" => self.diagnosis(),
            "tests" => self.tests(),
            "repairs" => self.repairs(),
            "legend" => self.legend(),
            "tile-play" => self.tile_play(),
            "save-map" => self.save_map(),
            "save-steps" => self.save_steps(),
            "compare-play" => self.compare_play(),
            "fit-play" => self.fit_play(),
            "starter-personas" => self.starter_personas(),
            "save-personas" => self.save_personas(),
            "why-not" => self.why_not(),
            "decomposition" => self.decomposition(),
            "advice" => self.advice(),
            "personas" => self.personas(),
            "divergences" => self.divergences(),
            "genes" => self.genes(),
            "compose" => self.compose(),
            "evolve" => self.evolve(),
            "save-world" => self.save_world(),
            "story" => self.story(),
            "check-story" => self.check_story(),
            "level" => self.level(),
            "judge" => self.judge(),
            "frame" => self.frame(),
            "players" => self.players(),
            "watch" => self.watch(),
            "save-level" => self.save_level(),
            "save-play" => self.save_play(),
            _ => Err(Diagnostic::error(format!("there is no request `{name}`")).into()),
        }
    }
}

/// Each with its source line, as the commands print it.
fn shown(diagnostics: &[Diagnostic]) -> Value {
    let one = |it: &Diagnostic| json!({ "severity": it.severity(), "code": it.code(), "message": it.message(), "text": it.to_string() });
    diagnostics.iter().map(one).collect()
}

/// A dropped request drops its future, and so this.
struct CancelOnDrop(Limits);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn reply(status: StatusCode, kind: &str, body: String) -> Response {
    let headers = [
        (header::CONTENT_TYPE, &*format!("{kind}; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, body).into_response()
}

async fn call(studio: Arc<(Guard, Folder)>, name: String, body: Bytes) -> Response {
    let work = CancelOnDrop(Limits::default());
    let limits = work.0.clone();
    let answer = tokio::task::spawn_blocking(move || {
        Call {
            folder: &studio.1,
            body: &body,
            limits: &limits,
        }
        .answer(&name)
    });
    let failed =
        |_| Err(Diagnostic::error("the work failed: the studio's terminal says why").into());
    // A fault in the user's files is an answer like any other.
    let answer = match answer.await.unwrap_or_else(failed) {
        Ok(value) => json!({ "value": value }),
        Err(error) => json!({ "diagnostics": shown(error.diagnostics()) }),
    };
    reply(StatusCode::OK, "application/json", answer.to_string())
}

async fn handle(
    State(studio): State<Arc<(Guard, Folder)>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let path = match studio.0.admit(uri.path(), &headers) {
        Ok(path) => path,
        Err(why) => return reply(StatusCode::FORBIDDEN, "text/plain", why.into()),
    };
    let name = if path.is_empty() { "studio.html" } else { path };
    match (method, name.strip_prefix("api/"), web::file(name)) {
        (Method::POST, Some(name), _) => call(Arc::clone(&studio), name.into(), body).await,
        (Method::GET, _, Some(text)) => {
            let kind = name
                .rsplit('.')
                .next()
                .map(|it| if it == "js" { "javascript" } else { it });
            reply(
                StatusCode::OK,
                &format!("text/{}", kind.unwrap_or("plain")),
                text.into(),
            )
        }
        _ => reply(
            StatusCode::NOT_FOUND,
            "text/plain",
            "There is nothing at this address.".into(),
        ),
    }
}

/// Serves until the process ends.
pub(crate) fn serve(
    listener: std::net::TcpListener,
    guard: Guard,
    folder: Folder,
) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let router = Router::new()
        .fallback(handle)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(8 << 20)
        .build()?;
    runtime.block_on(async {
        axum::serve(
            tokio::net::TcpListener::from_std(listener)?,
            router.with_state(Arc::new((guard, folder))),
        )
        .await
    })
}
