//! What a game needs of a library: legal actions, names, new objects and pictures.

use crate::quests::{event, serve};
use crate::support::Scratch;
use serde_json::{Value, json};

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_legal_actions_are_those_that_are_accepted() {
    let scratch = Scratch::new();
    scratch.run("new quests").expect(0, &[]);
    let listed = &serve(&scratch, ".", &[json!({ "type": "actions" })])[1]["actions"];
    assert_eq!(column(listed, "action"), json!(["(walk-to-town)", "(lose-coin)", "(sleep)"]));
    assert_eq!(column(listed, "kind"), json!(["objective", "mishap", "quest"]));
    assert_eq!(&serve(&scratch, ".", &[json!({ "type": "state" })])[1]["actions"], listed);
    for action in
        ["(shop bread)", "(eat)", "(sleep)", "(walk-to-town)", "(buy bread)", "(lose-coin)"]
    {
        let is_listed = column(listed, "action").as_array().unwrap().contains(&json!(action));
        assert_eq!(serve(&scratch, ".", &[event(action)])[1]["ok"], is_listed, "{action}");
    }
    let played = scratch.run_with_input("quest play . --no-scenes --json", "3\n");
    assert_eq!(
        played.expect(0, &["3. Or: Go to bed.  (sleep)"]).json()["played"],
        json!(["(sleep)"])
    );
}
