//! A first persona file for a world that has none.

use questlab_pddl::{Model, Printer, list};

/// So that the plays stay short enough to follow.
const MAX_PERSONAS: usize = 4;

fn quoted(text: String) -> toml::Value {
    text.into()
}

/// One persona who hurries to the goal, and for each of some actions one who avoids it.
pub fn starter_file(model: &Model) -> String {
    let goal = quoted(list("and", Printer::new(model).formulas(&model.goal)));
    let mut actions: Vec<_> = model.action_names().take(MAX_PERSONAS - 1).collect();
    actions.dedup();
    let mut text = format!(
        "# What can be measured in a play, and how much each persona cares.\n\
         format = 1\nend = {goal}\n\n\
         [measures]\n\
         done = {{ counted = \"at-end\", formula = {goal} }}\n\
         steps = {{ counted = \"per-step\" }}\n"
    );
    let measure = |action: &str| quoted(format!("{action}-steps"));
    for action in &actions {
        text += &format!(
            "{} = {{ counted = \"per-step\", action = {} }}\n",
            measure(action),
            quoted(action.to_string())
        );
    }
    text += "\n[personas]\nHurried = { done = 1000, steps = -1 }\n";
    for action in &actions {
        text += &format!(
            "{} = {{ done = 1000, steps = -1, {} = -4 }}\n",
            quoted(format!("Avoids-{action}")),
            measure(action)
        );
    }
    text
}
