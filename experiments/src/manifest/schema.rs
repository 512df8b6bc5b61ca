//! The JSON Schema of manifests: one alternative for each kind.

use super::SlurmSettings;
use crate::experiment::{Kind, pretty_json};
use serde_json::json;

pub(crate) fn schema(kinds: &[Kind]) -> String {
    let mut generator = schemars::SchemaGenerator::default();
    let slurm = generator.subschema_for::<SlurmSettings>();
    let alternative = |kind: &Kind| {
        let mut schema = (kind.schema)(&mut generator).to_value();
        schema["required"] = json!(["kind"]);
        let properties = &mut schema["properties"];
        properties["kind"] = json!({ "const": kind.name });
        properties["slurm"] = json!(slurm);
        properties["replicates"] = json!({
            "description": "How many seeds in a row to run.",
            "type": "integer",
            "minimum": 1,
        });
        properties["sweep"] = json!({
            "description": "Settings, each with a list of values or a range { from, to }.",
            "type": "object",
        });
        schema
    };
    let alternatives: Vec<_> = kinds.iter().map(alternative).collect();
    let definitions = generator.take_definitions(true);
    pretty_json(&json!({
        "$schema": generator.settings().meta_schema,
        "title": "A questlab manifest",
        "oneOf": alternatives,
        "$defs": definitions,
    }))
}
