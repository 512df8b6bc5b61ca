//! Tiers of recipes that share their ingredients. An ingredient is made anew for each use, so the plan
//! doubles with each tier while the world grows by a few objects.

use super::draft::Draft;
use questlab_search::Generator;
use rand::seq::SliceRandom;
use rand::seq::index::sample;
use std::collections::BTreeMap;

/// The most kinds of item in a tier.
const KINDS: usize = 4;

fn compound(tier: usize) -> String {
    format!(
        "(:action make{tier} :parameters (?item - tier{tier}) \
         :precondition (and (at forge)) :effect (and (has ?item)))"
    )
}

/// A quest cannot open itself, so each tier has its own.
fn index(top: usize) -> String {
    let operators = |tier| match tier {
        1 => r#"operators = ["walk", "gather", "craft"]"#.to_owned(),
        _ => format!(r#"operators = ["make{}", "craft"]"#, tier - 1),
    };
    let mut index = String::from("\n[compounds]\n");
    index.extend((1..top).map(|tier| format!("make{tier} = \"tier{tier} ?item\"\n")));
    for tier in 1..top {
        index += &format!(
            "\n[quests.tier{tier}]\nparameters = \"?item - tier{tier}\"\n{}\ngoals.made = \"(has ?item)\"\n",
            operators(tier)
        );
    }
    index + &format!("\n[quests.main]\n{}\n", operators(top))
}

pub(super) fn draft(size: usize, generator: &mut Generator) -> Draft {
    let top = size + 1;
    let types: Vec<_> = (0..=top).map(|tier| format!("tier{tier}")).collect();
    let compounds: Vec<_> = (1..top)
        .map(|tier| format!("  {}", compound(tier)))
        .collect();
    let domain = include_str!("../../../families/crafting/domain.pddl")
        .replace("TIERS", &types.join(" "))
        .replace("COMPOUNDS", &compounds.join("\n"));
    let mut draft = Draft::new(&domain, &index(top));
    let mut items = vec![draft.object("masterpiece".into(), &types[top])];
    draft.goal("has", &items[0]);
    for tier in (0..top).rev() {
        let mut used = BTreeMap::new();
        for item in &items {
            let mut ingredient = |kind: usize| {
                let new = || draft.object(format!("item{tier}-{}", kind + 1), &types[tier]);
                used.entry(kind).or_insert_with(new).clone()
            };
            let pair: Vec<_> = sample(generator, KINDS, 2)
                .into_iter()
                .map(&mut ingredient)
                .collect();
            draft.fact("recipe", [item, &pair[0], &pair[1]]);
        }
        items = used.into_values().collect();
    }
    let mut places = vec!["forge".to_owned()];
    places.extend(draft.objects("place", items.len()));
    draft.link_as_tree(&places, generator);
    draft.fact("at", ["forge"]);
    items.shuffle(generator);
    for (material, place) in items.iter().zip(&places[1..]) {
        draft.fact("grows", [material, place]);
    }
    draft
}
