//! The JSON Schema of manifests: one alternative for each kind.

use super::{Kind, Manifest, SlurmSettings};
use crate::experiment::pretty_json;
use serde_json::json;

impl Manifest {
    /// The JSON Schema of a manifest.
    pub fn schema() -> String {
        let mut generator = schemars::SchemaGenerator::default();
        let slurm = generator.subschema_for::<SlurmSettings>();
        let alternative = |(kind, schema): (Kind, schemars::Schema)| {
            let mut schema = schema.to_value();
            schema["required"] = json!(["kind"]);
            let properties = &mut schema["properties"];
            (properties["kind"], properties["slurm"]) = (json!({ "const": kind }), json!(slurm));
            properties["replicates"] = json!({ "description": "How many seeds in a row to run.", "type": "integer", "minimum": 1 });
            properties["sweep"] = json!({ "description": "Settings, each with a list of values or a range { from, to }.", "type": "object" });
            schema
        };
        let kinds: Vec<_> = Kind::schemas(&mut generator).into_iter().map(alternative).collect();
        let mut definitions = generator.take_definitions(true);
        definitions.shift_remove("Kind");
        pretty_json(
            &json!({ "$schema": generator.settings().meta_schema, "title": "A questlab manifest", "oneOf": kinds, "$defs": definitions }),
        )
    }
}
