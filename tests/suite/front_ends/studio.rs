//! The studio's guards. Its pages are driven by a browser, in `workbench/web/tests`.

use crate::support::Scratch;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

const SECRET: &str = "(define (domain secret) (:predicates (hidden-word)))";
const LEVEL: &str = "xxxxxxx\nxp..0.x\nx.....x\nxxxxxxx\n";

/// It shows the folder `inside`, beside which lies a secret.
struct Studio {
    server: Child,
    scratch: Scratch,
    host: String,
    token: String,
}

impl Studio {
    fn start() -> Self {
        let scratch = Scratch::with(&[("inside/mine.txt", "mine"), ("secret.pddl", SECRET)]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
        command
            .args(["studio", "--no-open"])
            .arg(scratch.path("inside"));
        let mut server = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let parts: Vec<_> = address.split('/').collect();
        Self {
            server,
            scratch,
            host: parts[2].into(),
            token: parts[3].into(),
        }
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let request = format!(
            "{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn status(&self, path: &str, headers: &str) -> String {
        self.send(&format!("GET {path}"), headers, "")[9..12].into()
    }

    fn call(&self, name: &str, body: Value) -> Value {
        let start = format!("POST /{}/api/{name}", self.token);
        let reply = self.send(&start, &format!("Host: {}", self.host), &body.to_string());
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// The objection, if there is one.
    fn save(&self, name: &str, replace: bool) -> Option<String> {
        let reply = self.call(
            "save-level",
            json!({ "text": LEVEL, "name": name, "replace": replace }),
        );
        reply["diagnostics"][0]["message"].as_str().map(Into::into)
    }

    fn assert_unread(&self, path: &str) {
        for name in ["lints", "plan", "level", "genes", "story"] {
            let body = match name {
                "level" => json!({ "level": path }),
                "genes" => json!({ "space": path }),
                "story" => json!({ "library": path }),
                _ => json!({ "domain": path, "problem": path }),
            };
            let reply = self.call(name, body).to_string();
            assert!(
                reply.contains("error") && !reply.contains("hidden-word"),
                "{name}: {reply}"
            );
        }
        let reply = self
            .call("plan", json!({ "domain": path, "problem": path }))
            .to_string();
        assert!(
            reply.contains("no such file in the studio's folder"),
            "{reply}"
        );
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn it_listens_on_loopback_and_needs_its_own_token() {
    let studio = Studio::start();
    let other = Studio::start();
    assert!(studio.host.starts_with("127.0.0.1:"));
    let host = format!("Host: {}", studio.host);
    assert_eq!(studio.status(&format!("/{}/", studio.token), &host), "200");
    for token in [
        "",
        &other.token,
        &studio.token[..31],
        &format!("{}0", studio.token),
    ] {
        assert_eq!(studio.status(&format!("/{token}/"), &host), "403");
        assert_eq!(
            studio.status(&format!("/{token}/api/catalogue"), &host),
            "403"
        );
    }
    assert_eq!(
        studio.status(&format!("/{}/../mine.txt", studio.token), &host),
        "404"
    );
}

#[test]
fn it_checks_host_and_origin() {
    let studio = Studio::start();
    let status = |headers: String| studio.status(&format!("/{}/", studio.token), &headers);
    let host = &studio.host;
    let port = studio.host.split_once(':').unwrap().1;
    assert_eq!(status(format!("Host: localhost:{port}")), "200");
    assert_eq!(
        status(format!("Host: {host}\r\nOrigin: http://{host}")),
        "200"
    );
    for other in [
        format!("other.example:{port}"),
        format!("localhost.example:{port}"),
        "localhost:1".into(),
    ] {
        assert_eq!(status(format!("Host: {other}")), "403");
        assert_eq!(
            status(format!("Host: {host}\r\nOrigin: http://{other}")),
            "403"
        );
    }
    assert_eq!(status(format!("Host: {host}\r\nOrigin: null")), "403");
}

#[test]
fn no_path_leads_out_of_its_folder() {
    let studio = Studio::start();
    for path in [
        "../secret.pddl",
        studio.scratch.path("secret.pddl").to_str().unwrap(),
    ] {
        studio.assert_unread(path);
        assert!(
            studio
                .save(path, true)
                .unwrap()
                .contains("inside the studio's folder")
        );
    }
    assert_eq!(studio.scratch.read("secret.pddl"), SECRET);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_its_folder() {
    let studio = Studio::start();
    for (link, target) in [
        ("file.pddl", "../secret.pddl"),
        ("up", ".."),
        ("dangling.txt", "../new.txt"),
        ("file.txt", "../secret.pddl"),
    ] {
        std::os::unix::fs::symlink(target, studio.scratch.path("inside").join(link)).unwrap();
    }
    studio.assert_unread("file.pddl");
    studio.assert_unread("up/secret.pddl");
    for name in ["file.txt", "up/secret.pddl", "up/new.txt", "dangling.txt"] {
        assert!(studio.save(name, true).unwrap().contains("no link"));
    }
    assert_eq!(studio.scratch.read("secret.pddl"), SECRET);
    assert!(!studio.scratch.path("new.txt").exists());
}

#[test]
fn it_replaces_a_file_only_when_asked() {
    let studio = Studio::start();
    assert_eq!(
        studio.save("mine.txt", false).unwrap(),
        "`mine.txt` exists already"
    );
    assert_eq!(studio.scratch.read("inside/mine.txt"), "mine");
    assert_eq!(studio.save("mine.txt", true), None);
    assert_eq!(studio.scratch.read("inside/mine.txt"), LEVEL);
}

#[test]
fn its_question_names_every_file_that_a_save_would_replace() {
    let studio = Studio::start();
    for name in ["domain.pddl", "personas.toml"] {
        studio
            .scratch
            .write(&format!("inside/world/{name}"), "mine");
    }
    let reply = studio.call(
        "save-world",
        json!({ "space": "heist", "genome": "vent", "name": "world" }),
    );
    assert_eq!(
        reply["diagnostics"][0]["message"],
        "`world/domain.pddl` and `world/personas.toml` exist already"
    );
}
