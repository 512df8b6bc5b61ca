//! Stored studies that have no control. Their figures stand, but their verdicts compared relatives
//! from one run with emptier random worlds, and so said `supported` for effects that were not there.

use super::verdict::{Doubt, Verdict};
use crate::experiment::{Results, pretty_json};
use crate::report::{Block, Section};
use serde_json::{Value, json};

const VERDICT_KEYS: [&str; 4] = ["verdict", "doubt", "supported_seeds", "inconclusive_seeds"];

/// Gives the verdicts in an object names that say what they are.
fn set_aside(object: &mut Value) {
    let Some(object) = object.as_object_mut() else {
        return;
    };
    for key in VERDICT_KEYS {
        if let Some(value) = object.shift_remove(key) {
            object.insert(format!("uncalibrated_{key}"), value);
        }
    }
}

fn items<'v>(object: &'v mut Value, key: &str) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    object
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

pub(super) fn upgrade(results: &mut Results) {
    let Ok(mut summary) = serde_json::from_str::<Value>(&results.summary) else {
        return;
    };
    if !summary.is_object() || summary.get("effect").is_some() {
        return;
    }
    set_aside(&mut summary);
    for engine in items(&mut summary, "engines") {
        set_aside(engine);
        for seed in items(engine, "seeds") {
            set_aside(seed);
        }
    }
    let doubt = Doubt::new(
        "it was stored without a control for selection, so its verdicts are not calibrated",
        "run its `manifest.toml` again",
    );
    let finding = format!(
        "The study is inconclusive, since {}. Its tables still hold. For a verdict, {}.",
        doubt.cause, doubt.remedy
    );
    summary["doubt"] = json!(doubt);
    summary["verdict"] = json!(Verdict::Inconclusive(doubt).to_string());
    results.summary = pretty_json(&summary);
    let stored = std::mem::replace(&mut results.report.finding, finding);
    let quoted = Block::Text(format!("This is no evidence about selection: “{stored}”"));
    results
        .report
        .sections
        .push(Section::detail("The uncalibrated finding", vec![quoted]));
}
