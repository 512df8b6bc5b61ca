//! A repair that the planner has verified, as edits of `:init` or of an action.

use super::{Document, Edit};
use questlab_analysis::Repair;
use questlab_analysis::edits::{DomainEdit, splices};
use std::ops::Range;
use std::sync::Arc;

/// The words of a statement, with each number written one way.
fn words(statement: &str) -> Vec<String> {
    let words = statement.split(|letter: char| letter.is_whitespace() || "()".contains(letter));
    let plain = |word: &str| {
        word.parse::<f64>()
            .map_or_else(|_| word.to_lowercase(), |it| it.to_string())
    };
    words.filter(|word| !word.is_empty()).map(plain).collect()
}

/// With its line, if nothing else stands there.
fn removal(problem: &Arc<Document>, item: &Range<usize>) -> Edit {
    let line = problem.line_around(item.start);
    let is_alone = problem.text()[line.clone()].trim() == &problem.text()[item.clone()];
    problem.edit(
        if is_alone {
            line.start..line.end + 1
        } else {
            item.clone()
        },
        "",
    )
}

pub(super) fn in_domain(
    domain: &Arc<Document>,
    edits: &[DomainEdit],
    outcome: &str,
) -> Option<QuickFix> {
    let splices = splices(domain.source(), edits)?.into_iter();
    Some(QuickFix {
        title: format!(
            "{}, {outcome}",
            DomainEdit::list(edits).replacen("in", "In", 1)
        ),
        edits: splices
            .map(|splice| domain.edit(splice.at, splice.text))
            .collect(),
    })
}

/// `None` if what it removes is not written as the repair has it.
pub(super) fn fix(
    domain: &Arc<Document>,
    problem: &Arc<Document>,
    repair: &Repair,
) -> Option<QuickFix> {
    let outcome = format!("which gives a plan of length {}", repair.plan.len());
    if !repair.edits.is_empty() {
        return in_domain(domain, &repair.edits, &outcome);
    }
    let init = problem
        .index()
        .sections()
        .find(|section| section.keyword == ":init")?;
    let mut edits = Vec::new();
    for statement in &repair.remove {
        let wanted = words(statement);
        let before = edits.len();
        let written = init
            .items
            .iter()
            .filter(|&item| words(&problem.text()[item.clone()]) == wanted);
        edits.extend(written.map(|item| (item, removal(problem, item))));
        if edits.len() == before {
            return None;
        }
    }
    let added = repair.add.join(" ");
    let removed = repair.remove.join(" ");
    let title = match edits.first_mut() {
        Some(_) if added.is_empty() => format!("Remove {removed} from :init"),
        Some((item, edit)) => {
            *edit = problem.edit((*item).clone(), &added);
            format!("Change {removed} to {added}")
        }
        None => {
            edits.push((&init.at, problem.append_to(init, &added)));
            format!("Add {added} to :init")
        }
    };
    Some(QuickFix {
        title: format!("{title}, {outcome}"),
        edits: edits.into_iter().map(|(_, edit)| edit).collect(),
    })
}

/// Edits that belong together.
#[derive(Clone, Debug)]
pub struct QuickFix {
    /// What they do, for a menu.
    pub title: String,
    /// The edits.
    pub edits: Vec<Edit>,
}
