//! Checks the open files in the background, and publishes what it finds after each phase.

use super::wire::Addresses;
use lsp_server::{Message, Notification};
use questlab_search::planner::Limits;
use questlab_workbench::Phase;
use questlab_workbench::editor::{Document, Finding, Project, Workspace};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// It looks this often for files that changed on the disk, since not every editor reports those.
const POLL: Duration = Duration::from_secs(1);

pub(super) struct Checker {
    jobs: Sender<(Workspace, Limits)>,
    /// Those of the check under way.
    limits: Limits,
    shown: Arc<Mutex<Vec<Finding>>>,
}

struct Review {
    project: Project,
    findings: Vec<Finding>,
    is_finished: bool,
}

struct Worker<Post> {
    addresses: Addresses,
    send: Post,
    reviews: Vec<Review>,
    shown: Arc<Mutex<Vec<Finding>>>,
    /// The last message about each file.
    published: BTreeMap<PathBuf, Value>,
}

impl Checker {
    pub(super) fn start(addresses: Addresses, send: impl Fn(Message) + Send + 'static) -> Self {
        let (jobs, inbox) = channel();
        let shown = Arc::default();
        let worker = Worker {
            addresses,
            send,
            reviews: Vec::new(),
            shown: Arc::clone(&shown),
            published: BTreeMap::new(),
        };
        std::thread::spawn(move || worker.run(&inbox));
        Self {
            jobs,
            limits: Limits::default(),
            shown,
        }
    }

    pub(super) fn restart(&mut self, workspace: Workspace) {
        std::mem::take(&mut self.limits).cancel();
        _ = self.jobs.send((workspace, self.limits.clone()));
    }

    /// Those of this very version, since the places of an older one would be wrong.
    pub(super) fn findings_in(&self, document: &Arc<Document>) -> Vec<Finding> {
        let shown = self.shown.lock().expect("no holder panics");
        shown
            .iter()
            .filter(|finding| Arc::ptr_eq(&finding.place.document, document))
            .cloned()
            .collect()
    }
}

impl<Post: Fn(Message)> Worker<Post> {
    fn run(mut self, inbox: &Receiver<(Workspace, Limits)>) {
        let Ok(mut job) = inbox.recv() else { return };
        loop {
            job = inbox.try_iter().last().unwrap_or(job);
            self.review(&job.0, &job.1);
            match inbox.recv_timeout(POLL) {
                Ok(next) => job = next,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn review(&mut self, workspace: &Workspace, limits: &Limits) {
        let projects = workspace.projects();
        let before = self.reviews.len();
        self.reviews
            .retain(|review| projects.contains(&review.project));
        let is_any_gone = self.reviews.len() < before;
        let known = self.reviews.len();
        for project in projects {
            if self.reviews.iter().all(|review| review.project != project) {
                self.reviews.push(Review {
                    project,
                    findings: Vec::new(),
                    is_finished: false,
                });
            }
        }
        let mut pending: Vec<_> = (0..self.reviews.len())
            .filter(|&at| !self.reviews[at].is_finished)
            .collect();
        // What was just edited comes first, and no file's errors wait for another file's search.
        pending.reverse();
        if pending.len() > 1 {
            for review in &mut self.reviews[known..] {
                review.findings = review
                    .project
                    .review(workspace, Phase::Reading, limits, |_| {});
            }
        }
        if pending.len() > 1 || pending.is_empty() && is_any_gone {
            self.publish();
        }
        for at in pending {
            let project = self.reviews[at].project.clone();
            let mut show = |findings| {
                if !limits.is_cancelled() {
                    self.reviews[at].findings = findings;
                    self.publish();
                }
            };
            let findings = project.review(workspace, Phase::Search, limits, &mut show);
            show(findings);
            if limits.is_cancelled() {
                return;
            }
            self.reviews[at].is_finished = true;
        }
    }

    /// Sends what has changed. A file that no open file needs any more is cleared.
    fn publish(&mut self) {
        let message = |path: &PathBuf, version| json!({ "uri": self.addresses.uri(path), "version": version, "diagnostics": [] });
        let mut messages: BTreeMap<_, _> = self
            .published
            .keys()
            .map(|path| (path.clone(), message(path, None)))
            .collect();
        for file in self
            .reviews
            .iter()
            .flat_map(|review| review.project.files())
            .filter(|it| it.version.is_some())
        {
            let path = file.path().to_owned();
            messages.insert(path.clone(), message(&path, file.version));
        }
        let mut shown = Vec::new();
        for finding in self.reviews.iter().flat_map(|review| &review.findings) {
            let path = finding.place.document.path().to_owned();
            let about_file = messages
                .entry(path.clone())
                .or_insert_with(|| message(&path, None));
            let diagnostic = self.addresses.diagnostic(finding);
            if let Value::Array(diagnostics) = &mut about_file["diagnostics"]
                && !diagnostics.contains(&diagnostic)
            {
                diagnostics.push(diagnostic);
                shown.push(finding.clone());
            }
        }
        *self.shown.lock().expect("no holder panics") = shown;
        for (path, message) in &messages {
            if self.published.get(path) != Some(message) {
                let mut message = message.clone();
                if let Value::Object(keys) = &mut message {
                    keys.retain(|_, value| !value.is_null());
                }
                (self.send)(
                    Notification::new("textDocument/publishDiagnostics".into(), message).into(),
                );
            }
        }
        self.published = messages;
    }
}
