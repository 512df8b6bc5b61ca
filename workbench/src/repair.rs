//! Edits to a domain after which some plans work and others fail.

use questlab_analysis::edits::{DomainEdit, patched};
use questlab_analysis::repair::{Example, Expected};
use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source, Verdict};
use questlab_search::planner::Limits;
use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;
use std::fmt;

/// What the domain should do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepairRequest {
    /// The plans, each with its problem and what should become of it.
    pub examples: Vec<Example>,
    /// How their models were read.
    pub read: ReadOptions,
    /// The most repairs to give.
    pub most: usize,
    caveats: Vec<String>,
}

impl RepairRequest {
    /// The examples are all of one domain, which was read from a file.
    pub fn new(examples: Vec<Example>) -> Self {
        Self {
            examples,
            read: ReadOptions::default(),
            most: 3,
            caveats: Vec::new(),
        }
    }

    /// From pairs of a problem and a plan. A plan that must fail, and only misses the goal, must
    /// have a step refused, unless one that must work begins with it.
    pub fn read(
        domain: &Source,
        works: &[[Source; 2]],
        fails: &[[Source; 2]],
        read: ReadOptions,
    ) -> Result<Self, Error> {
        let example = |[problem, plan]: &[Source; 2], expected| -> Result<_, Error> {
            Ok(Example {
                model: Model::read(domain, problem, &read)?,
                plan: PlanText::read(plan)?,
                expected,
            })
        };
        let examples = works
            .iter()
            .map(|pair| example(pair, Expected::Works))
            .collect::<Result<_, _>>()?;
        let mut request = Self::new(examples);
        for pair in fails {
            let mut failing = example(pair, Expected::Fails)?;
            let is_begun = works
                .iter()
                .zip(&request.examples)
                .any(|([problem, _], working)| {
                    problem.text() == pair[0].text()
                        && working.plan.steps().starts_with(failing.plan.steps())
                });
            let verdict = failing.model.validate(&failing.plan);
            let misses_goal =
                matches!(verdict, Verdict::Invalid(failure) if failure.step.is_none());
            if misses_goal && !is_begun && !failing.plan.steps().is_empty() {
                failing.expected = Expected::Refused;
                let plan = pair[1].name();
                request.caveats.push(format!(
                    "{plan} only misses the goal, so one of its steps must be refused."
                ));
            }
            request.examples.push(failing);
        }
        request.read = read;
        Ok(request)
    }
}

/// How a search for repairs ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RepairStatus {
    /// The domain does all that it should.
    Sound,
    /// There are repairs.
    Repaired,
    /// No edits to preconditions and unconditional effects were found to do it.
    NoRepair,
    /// The budget ran out before one was found.
    GaveUp,
}

/// Edits after which the domain does all that it should.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DomainRepair {
    /// The edits.
    pub edits: Vec<DomainEdit>,
    /// The same as a unified diff of the domain's file.
    pub diff: String,
}

/// The repairs of a domain.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RepairReport {
    /// How the search ended.
    pub status: RepairStatus,
    /// Likeliest first.
    pub repairs: Vec<DomainRepair>,
    /// False if the budget cut the search short: there may be other repairs, and smaller ones.
    pub complete: bool,
    /// How the examples were understood, where that is not plain.
    pub caveats: Vec<String>,
}

/// Writes the edits into the domain's text, reads that, and has the validator try every example.
fn verified(request: &RepairRequest, edits: Vec<DomainEdit>) -> Option<DomainRepair> {
    let domain = request.examples[0].model.sources().first()?;
    let mended = Source::new(domain.name(), patched(domain, &edits)?);
    for example in &request.examples {
        let model = Model::read(&mended, example.model.sources().get(1)?, &request.read).ok()?;
        example
            .expected
            .is_met_by(&model.validate(&example.plan))
            .filter(|&is_met| is_met)?;
    }
    let lines = TextDiff::from_lines(domain.text(), mended.text());
    let diff = lines
        .unified_diff()
        .header(domain.name(), domain.name())
        .to_string();
    Some(DomainRepair { edits, diff })
}

/// Finds the smallest repairs, and ranks them by how well they keep the domain's invariants and patterns.
pub fn repair(request: &RepairRequest, limits: &Limits) -> Result<RepairReport, Error> {
    let found = questlab_analysis::repair::repair(&request.examples, &|| !limits.is_over())?;
    let model = &request.examples[0].model;
    let ranked = found
        .ranked
        .iter()
        .filter(|repair| !repair.edits.is_empty());
    let described = ranked.map(|repair| {
        repair
            .edits
            .iter()
            .map(|edit| DomainEdit::new(model, edit))
            .collect()
    });
    let repairs: Vec<_> = described
        .filter_map(|edits| verified(request, edits))
        .take(request.most)
        .collect();
    let is_sound = request.examples.iter().all(Example::is_met);
    Ok(RepairReport {
        status: match () {
            () if is_sound => RepairStatus::Sound,
            () if !repairs.is_empty() => RepairStatus::Repaired,
            () if found.is_complete => RepairStatus::NoRepair,
            () => RepairStatus::GaveUp,
        },
        repairs: if is_sound { Vec::new() } else { repairs },
        complete: found.is_complete,
        caveats: request.caveats.clone(),
    })
}

impl fmt::Display for RepairReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for caveat in &self.caveats {
            writeln!(f, "{caveat}")?;
        }
        for (number, repair) in (1..).zip(&self.repairs) {
            writeln!(
                f,
                "Repair {number}: {}\n{}",
                DomainEdit::list(&repair.edits),
                repair.diff
            )?;
        }
        let verdict = match self.status {
            RepairStatus::Sound => {
                "There is nothing to repair: each plan works or fails as it should."
            }
            RepairStatus::Repaired if self.complete => {
                "With each repair, every plan works or fails as it should."
            }
            RepairStatus::Repaired => {
                "With each repair, every plan works or fails as it should. The budget ran out, so there may be smaller ones."
            }
            RepairStatus::NoRepair => {
                "No edits to preconditions and unconditional effects were found to do it. The plans may contradict each \
                 other, or the fault may lie in a problem, a type, a number, a rule or a conditional effect."
            }
            RepairStatus::GaveUp => "Whether there is a repair is not known: the budget ran out.",
        };
        writeln!(f, "{verdict}")
    }
}
