//! What a game needs of a library: legal actions, names, new objects and pictures.

use crate::quests::manager::{event, serve};
use crate::support::Scratch;
use serde_json::{Value, json};

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

#[test]
fn the_legal_actions_are_those_that_are_accepted() {
    let scratch = Scratch::new();
    scratch.run("new quests").expect(0, &[]);
    let listed = &serve(&scratch, ".", &[json!({ "type": "actions" })])[1]["actions"];
    assert_eq!(
        column(listed, "action"),
        json!(["(walk-to-town)", "(lose-coin)", "(sleep)"])
    );
    assert_eq!(
        column(listed, "kind"),
        json!(["objective", "mishap", "quest"])
    );
    assert_eq!(
        &serve(&scratch, ".", &[json!({ "type": "state" })])[1]["actions"],
        listed
    );
    for action in [
        "(shop bread)",
        "(eat)",
        "(sleep)",
        "(walk-to-town)",
        "(buy bread)",
        "(lose-coin)",
    ] {
        let is_listed = column(listed, "action")
            .as_array()
            .unwrap()
            .contains(&json!(action));
        assert_eq!(
            serve(&scratch, ".", &[event(action)])[1]["ok"],
            is_listed,
            "{action}"
        );
    }
    let played = scratch.run_with_input("quest play . --no-scenes --json", "3\n");
    assert_eq!(
        played.expect(0, &["3. Or: Go to bed.  (sleep)"]).json()["played"],
        json!(["(sleep)"])
    );
}

#[test]
fn an_object_that_is_added_in_play_is_planned_with_named_and_saved() {
    let scratch = Scratch::new();
    let flask = json!({
        "type": "facts", "objects": { "Flask": "medicine" }, "names": { "flask": "{here} flask" },
        "add": ["(lies flask home)", "(works-on flask anne)"], "remove": ["(lies antidote1 hospital)"],
    });
    let start = event("(take john anne forest home)");
    let library = "zombie --quest save-family";
    let replies = serve(
        &scratch,
        library,
        &[start, flask, json!({ "type": "save" })],
    );
    assert_eq!(replies[2]["objective"]["text"], "Pick up the {here} flask.");
    let restore = json!({ "type": "restore", "saved": replies[3]["saved"] });
    let restored = serve(
        &scratch,
        library,
        &[restore, event("(get john flask home)")],
    );
    assert_eq!(
        restored[2]["objective"]["text"],
        "Give her the {here} flask."
    );

    for (change, cause) in [
        (
            json!({ "objects": { "hip flask": "item" } }),
            "cannot be the name",
        ),
        (json!({ "objects": { "": "item" } }), "cannot be the name"),
        (
            json!({ "objects": { "flask": "medecine" } }),
            "no type `medecine`",
        ),
        (
            json!({ "objects": { "gun": "place" } }),
            "exists already, with type `item`",
        ),
        (
            json!({ "names": { "flask": "hip flask" } }),
            "no object `flask`",
        ),
    ] {
        let mut message = change;
        message["type"] = "facts".into();
        let reply = &serve(&scratch, library, &[message])[1];
        assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
}

#[test]
fn objects_have_the_librarys_names() {
    let played = Scratch::new().run_with_input("quest play zombie --no-scenes", "auto\n");
    played.expect(0, &["Pick up the antidote.", "Go to the house."]);
}

#[test]
fn the_pictures_have_arrows_and_conditions() {
    let scratch = Scratch::new();
    scratch.run("new quests").expect(0, &[]);
    scratch.run("quest check . --out pictures").expect(0, &[]);
    let hierarchy = scratch.read("pictures/hierarchy.svg");
    let story = scratch.read("pictures/story.svg");
    assert_eq!(hierarchy.matches("<polygon").count(), 1);
    assert!(hierarchy.contains("if (&#60; (agreeableness) 0.2):") && hierarchy.contains(">shop<"));
    assert!(
        story.contains("agreeableness &#60; 0.2") && story.contains(">lose-coin<"),
        "{story}"
    );
}
