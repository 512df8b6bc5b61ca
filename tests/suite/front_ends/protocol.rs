//! The language server, as an editor's messages reach it.

use crate::support::{Ran, Scratch};
use serde_json::{Value, json};

fn replies(ran: &Ran) -> Vec<Value> {
    let bodies = ran
        .stdout
        .split("Content-Length:")
        .filter_map(|message| message.split_once("\r\n\r\n"));
    bodies
        .map(|(_, body)| serde_json::from_str::<Value>(body).unwrap())
        .filter(|it| it.get("id").is_some())
        .collect()
}

/// The replies to these messages, after the one to `initialize`.
fn converse(scratch: &Scratch, messages: &[String]) -> Vec<Value> {
    let opening = [request("initialize", json!({ "capabilities": {} }))];
    let framed = opening
        .iter()
        .chain(messages)
        .map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    replies(&scratch.run_with_input("lsp", &framed.collect::<String>())).split_off(1)
}

fn request(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

fn open(uri: &str, text: &str) -> String {
    let params = json!({ "textDocument": { "uri": uri, "version": 1, "text": text } });
    json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params }).to_string()
}

fn outline(uri: &str) -> String {
    request(
        "textDocument/documentSymbol",
        json!({ "textDocument": { "uri": uri } }),
    )
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_its_answer() {
    let scratch = Scratch::of_fault("lsp-malformed");
    let replies = replies(
        &scratch
            .run_with_input("lsp", &scratch.read("messages.txt"))
            .expect(0, &[]),
    );
    assert_eq!(
        [&replies[1]["error"]["code"], &replies[2]["id"]],
        [-32700, 9]
    );
    assert_eq!(
        converse(&scratch, &["{\"id\": 4}".into()])[0]["error"]["code"],
        -32600
    );
}

#[test]
fn a_huge_length_is_refused() {
    let scratch = Scratch::of_fault("lsp-huge-length");
    scratch
        .run_with_input("lsp", &scratch.read("messages.txt"))
        .expect(31, &["Content-Length"]);
}

#[test]
fn a_request_after_shutdown_is_invalid() {
    let replies = converse(
        &Scratch::new(),
        &[request("shutdown", Value::Null), outline("untitled:1")],
    );
    assert_eq!(replies[1]["error"]["code"], -32600);
}

#[test]
fn half_of_a_surrogate_pair_keeps_its_place() {
    let opened =
        open("untitled:1", "(define (domain HALF) (:action go))").replace("HALF", "a\\ud83d");
    let replies = converse(&Scratch::new(), &[opened, outline("untitled:1")]);
    assert_eq!(
        replies[0]["result"][0]["selectionRange"]["start"]["character"],
        29
    );
}

#[test]
#[cfg(unix)]
fn every_spelling_of_a_files_uri_finds_it() {
    let scratch = Scratch::with(&[("a b.pddl", "(define (domain d) (:action go))")]);
    let path = scratch.path("a%20b.pddl");
    let asked = ["file://", "file:", "file://localhost", "FILE://"]
        .map(|start| outline(&format!("{start}{}", path.display())));
    let names: Vec<_> = converse(&scratch, &asked)
        .iter()
        .map(|reply| reply["result"][0]["name"].clone())
        .collect();
    assert_eq!(names, ["go"; 4]);
}

/// Opens a file, renames the name that `at` begins, and applies the edits.
#[cfg(unix)]
fn rename(scratch: &Scratch, file: &str, at: &str, new: &str) {
    let uri = format!("file://{}", scratch.path(file).display());
    let text = scratch.read(file);
    let before = &text[..text.find(at).unwrap()];
    let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len() });
    let params = json!({ "textDocument": { "uri": uri }, "position": position, "newName": new });
    let reply = converse(
        scratch,
        &[open(&uri, &text), request("textDocument/rename", params)],
    )
    .remove(0);
    for (uri, edits) in reply["result"]["changes"].as_object().unwrap() {
        let path = uri.strip_prefix("file://").unwrap();
        let mut lines: Vec<_> = scratch.read(path).split('\n').map(String::from).collect();
        for edit in edits.as_array().unwrap().iter().rev() {
            let number = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
            let columns = number("start", "character")..number("end", "character");
            lines[number("start", "line")]
                .replace_range(columns, edit["newText"].as_str().unwrap());
        }
        scratch.write(path, &lines.join("\n"));
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_is_open_through_a_link_is_edited_once() {
    let scratch = Scratch::of_fault("looks-like-a-plan");
    let expected = scratch.read("problem.pddl").replace("(at ", "(stands-in ");
    std::os::unix::fs::symlink("problem.pddl", scratch.path("current.pddl")).unwrap();
    rename(&scratch, "current.pddl", "at hall", "stands-in");
    assert_eq!(scratch.read("problem.pddl"), expected);
    scratch.run("plan domain.pddl problem.pddl").expect(0, &[]);
}

#[test]
#[cfg(unix)]
fn a_new_name_reaches_personas_and_libraries() {
    let scratch = Scratch::of_fault("quest-opens-itself");
    let personas = "measures.has = { counted = 'at-end', for = '?x - item', formula = '(has ?x)' }\npersonas.has = { has = 1 }";
    scratch.write("personas.toml", personas);
    rename(&scratch, "domain.pddl", "has ?i", "owns");
    rename(&scratch, "domain.pddl", "item)", "ware");
    rename(
        &scratch,
        "domain.pddl",
        "?price - ware) :precondition",
        "?fee",
    );
    rename(&scratch, "domain.pddl", "obtain-price", "pay");
    rename(&scratch, "world.pddl", "sword", "axe");
    assert_eq!(
        scratch.read("personas.toml"),
        personas.replace("(has", "(owns").replace("item", "ware")
    );
    assert!(
        scratch
            .read("quests.toml")
            .contains("compounds.pay = \"fetch ?fee\"")
    );
    scratch.run("quest check .").expect(0, &[]);
}
