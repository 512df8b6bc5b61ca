//! Whether two versions of a domain behave alike on some problems.

use crate::question::{Answer, Asker, Budget};
use questlab_analysis::difference::{Divergence, Product, Question};
use questlab_pddl::{Diagnostic, Error, Model, ReadOptions, Source, Step, counted};
use questlab_search::planner::Limits;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// What to compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The two versions.
    pub domains: [Source; 2],
    /// The problems, each of which both must be able to read.
    pub problems: Vec<Source>,
    /// How to read them.
    pub read: ReadOptions,
    /// What each search may take.
    pub budget: Budget,
}

impl DiffRequest {
    /// With the default limits.
    pub fn new(domains: [Source; 2], problems: Vec<Source>) -> Self {
        Self {
            domains,
            problems,
            read: ReadOptions::default(),
            budget: Budget::default(),
        }
    }
}

/// Steps on which two versions differ.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Witness {
    /// The problem's file.
    pub problem: String,
    /// The steps, from the start.
    pub plan: Vec<String>,
    /// Whether it is proved that no fewer steps show such a difference in this problem.
    pub shortest: bool,
    /// What they show.
    #[serde(flatten)]
    pub divergence: Divergence,
}

/// The verdict on two versions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffReport {
    /// Whether they behave alike on all the problems. Null if that is not known.
    pub same: Option<bool>,
    /// Where they do not.
    pub witness: Option<Witness>,
    /// For each problem that was left undecided, the reason.
    pub caveats: Vec<String>,
}

/// An error is the reason why it is not known.
fn ask(
    asker: &Asker<'_>,
    product: &Product<'_>,
    question: Question,
    versions: [&Model; 2],
    problem: &Source,
) -> Result<Option<Witness>, String> {
    let (plan, shortest) = match product
        .task(question)
        .map_or(Answer::No, |task| asker.shortest(&task))
    {
        Answer::Yes { steps, is_shortest } => (Product::witness(&steps), is_shortest),
        Answer::No => return Ok(None),
        Answer::Unknown(reason) => return Err(reason),
    };
    // A step that an undefined effect forbids could come sooner.
    let shortest = shortest && (question == Question::States || product.can_prove_likeness());
    let divergence = Divergence::shown_by(versions, &plan)
        .ok_or("they differ in a choice that a plan does not show, such as that of `:vars`")?;
    Ok(Some(Witness {
        problem: problem.name().into(),
        plan: plan.iter().map(Step::to_string).collect(),
        shortest,
        divergence,
    }))
}

/// Gives the shortest witness among the problems. One that only one version allows, or takes for a
/// plan, goes before one after which just the states differ.
pub fn diff(request: &DiffRequest, limits: &Limits) -> Result<DiffReport, Error> {
    if request.problems.is_empty() {
        return Err(Diagnostic::error("there is no problem to compare the domains on").into());
    }
    let mut tasks = Vec::new();
    for problem in &request.problems {
        let [first, second] = request
            .domains
            .each_ref()
            .map(|domain| Model::read(domain, problem, &request.read));
        tasks.push((problem, [first?, second?]));
    }
    let mut products = Vec::new();
    for (_, [first, second]) in &tasks {
        products.push(Product::new(first, second)?);
    }
    let asker = Asker {
        budget: &request.budget,
        limits,
    };
    let mut caveats = Vec::new();
    for question in [Question::Plans, Question::States] {
        let mut witnesses = Vec::new();
        for ((problem, versions), product) in tasks.iter().zip(&products) {
            let reason = match ask(&asker, product, question, versions.each_ref(), problem) {
                Ok(Some(witness)) => {
                    witnesses.push(witness);
                    continue;
                }
                Ok(None) if question == Question::Plans || product.can_prove_likeness() => continue,
                Ok(None) => "no difference was found, but an effect on a fluent may be undefined in only one version".into(),
                Err(reason) => reason,
            };
            let caveat = format!("{}: {reason}", problem.name());
            if !caveats.contains(&caveat) {
                caveats.push(caveat);
            }
        }
        if let Some(witness) = witnesses.into_iter().min_by_key(|it| it.plan.len()) {
            return Ok(DiffReport {
                same: Some(false),
                witness: Some(witness),
                caveats,
            });
        }
    }
    Ok(DiffReport {
        same: caveats.is_empty().then_some(true),
        witness: None,
        caveats,
    })
}

/// With a witness it is a plan file, in which all but the steps is a comment.
impl fmt::Display for DiffReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(witness) = &self.witness else {
            if self.same == Some(true) {
                return writeln!(
                    f,
                    "It is proved that the two versions behave alike on these problems."
                );
            }
            writeln!(f, "Whether the two versions behave alike is not known.")?;
            return self
                .caveats
                .iter()
                .try_for_each(|caveat| writeln!(f, "  {caveat}"));
        };
        let proof = if witness.shortest {
            ""
        } else {
            " There may be a shorter way to show it."
        };
        let steps = counted(witness.plan.len(), "step");
        writeln!(
            f,
            "; The versions differ on {}, within {steps}.{proof}",
            witness.problem.replace('\n', " ")
        )?;
        for step in &witness.plan {
            writeln!(f, "{step}")?;
        }
        witness
            .divergence
            .reasons
            .iter()
            .try_for_each(|reason| writeln!(f, "; {reason}"))
    }
}
