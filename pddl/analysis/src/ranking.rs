//! How likely it is that a repair is what the author meant.
//!
//! A repair shows some *signs*, each to a degree, and its cost is their weighted sum: the negative
//! log of its odds. The weights are those of a conditional logit model, fitted to synthetic slips
//! by the benchmark `repairs`. After any change to a sign, run it and copy the weights here.

macro_rules! signs {
    ($($(#[$about:meta])+ $name:ident = $weight:expr,)*) => {
        /// Something that tells for a repair, or against it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Sign {
            $($(#[$about])+ $name,)*
        }

        impl Sign {
            /// All, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// What it adds to the cost.
            pub fn weight(self) -> f64 {
                match self {
                    $(Self::$name => $weight,)*
                }
            }
        }
    };
}

signs! {
    /// Each slip after the first.
    FurtherSlip = 3.9,

    // A fact for `:init`.
    /// It is the missing way back, where nearly all links have one.
    WayBack = -3.1,
    /// It is a way back, where many links have none.
    OccasionalWayBack = 3.2,
    /// A function has a value for it, as for the other facts of its predicate.
    HasValue = -5.9,
    /// Actions only move such facts, and there is none to move.
    Lost = -2.3,
    /// Neither `:init` nor any action supplies its predicate.
    NeverSupplied = -1.4,
    /// Its predicate lays out the world.
    Layout = 2.0,
    /// The share of its objects that lack such a fact, where most others have one.
    UsualGap = -2.5,
    /// The share of its objects that lack such a fact, where none has two.
    SingleGap = 0.8,
    /// The share of its objects that lack such a fact, as most others do.
    UnusualGap = 4.6,
    /// How many such facts its objects have already.
    Crowded = 0.9,
    /// Its predicate has one argument, and is stated once.
    StatedOnce = -1.7,
    /// It names an object that nothing else relates to another.
    Stray = -0.2,
    /// Actions only delete its predicate.
    NeverAdded = 0.1,
    /// Its first object has such a fact already.
    SecondPlace = 1.6,
    /// Its predicate changes, and `:init` has other such facts.
    Stated = 0.2,
    /// Its predicate changes, and `:init` has no such fact.
    Unstated = 1.9,
    /// It is among the goals.
    Goal = -1.7,
    /// It names one object twice.
    RepeatedObject = 3.1,
    /// It gives an object a second kind, where no object has both.
    SecondKind = 2.7,
    /// It names an object that its predicate is never used of.
    StrangeObject = 9.5,
    /// Of the facts that could fill a gap, it is not one that the most actions need.
    SeldomNeeded = 0.0,
    /// It fills a gap with a further object, where a fact without one would do.
    FurtherObject = 3.1,
    /// Each group of an exact invariant that had no fact, and gets one.
    FillsGap = -7.1,
    /// The same for another invariant.
    FillsOptionalGap = -4.5,
    /// Each group of an exact invariant that loses its fact.
    LeavesGap = 0.1,
    /// A fact is taken out.
    Removal = 2.2,
    /// A fact takes the place of another.
    Mistyped = 1.2,
    /// That other fact fits in well.
    ReplacesFitting = 1.0,
    /// That other fact looks like a slip for this one.
    ReplacesOdd = -4.5,

    // A value for `:init`.
    /// The fluent is used, and has no value.
    Unvalued = -3.6,
    /// The fluent has no value, and no use was met.
    UnusedValue = 0.1,
    /// The old value is that of its mirror image, or of all its fellows.
    LeavesUsualValue = 3.5,
    /// The new value is.
    UsualValue = 0.4,
    /// The old value is the only 0 of its function.
    LoneZero = -0.5,
    /// Its function has no other value.
    OnlyValue = 1.4,
    /// Nothing marks the old value out.
    PlainValue = 3.9,
    /// The chain of causes ends at the fluent.
    OnChain = -2.4,

    // An edit to an action.
    /// A precondition is added.
    AddsPrecondition = 1.3,
    /// A precondition is removed.
    RemovesPrecondition = -1.9,
    /// An add effect is added.
    AddsAdd = 1.5,
    /// An add effect is removed.
    RemovesAdd = 1.1,
    /// A delete effect is added.
    AddsDelete = -0.1,
    /// A delete effect is removed.
    RemovesDelete = -1.3,
    /// An atom gets another argument, or two are swapped.
    ChangesArguments = 0.2,
    /// A precondition that no action changes is removed.
    RemovesStatic = 5.5,
    /// A negative precondition is removed.
    RemovesNegative = 0.5,
    /// A precondition is edited, of an action that can apply as it is.
    ActionApplies = 1.2,
    /// An effect is added on a predicate that `:init` states and no action changes.
    ChangesStatic = 4.1,
    /// An add effect is added on a predicate of the goal, which another action adds already.
    SecondAchiever = 0.7,
    /// An atom that is added names a constant, or more than the atom that it replaces.
    AddsConstant = 2.5,
    /// The change in the atoms that name one variable twice.
    RepeatedVariables = 5.9,
    /// The change in the atoms that are deleted, and not needed.
    UnneededDeletes = 2.3,
    /// The change in the atoms that are added, though needed and not deleted.
    IdleAdds = 5.5,
    /// The change in the atoms that are added and deleted.
    UndoneDeletes = 2.1,
    /// The change in the parameters that no precondition mentions.
    FreeParameters = 3.1,
    /// The change in the parameters that no changing atom mentions.
    IdleParameters = 2.2,
    /// The change in the actions that change no number, and bring no fact about which anything could need.
    IdleActions = 2.6,
    /// The change in the predicates that the goal asks for, and that are never true.
    NeverTrueGoal = 6.6,
    /// The change in the others that are needed, and never true.
    NeverTrue = -0.8,
    /// Nothing else reads the predicate of a precondition that is removed, so its effects go idle.
    LeavesUnread = -0.1,
    /// The share of the other actions that have a precondition of that predicate.
    BreaksHabit = 0.5,
    /// The change in the predicates that are deleted, and never added.
    OnlyDeleted = -0.2,
    /// The change in the predicates that are added, and never deleted.
    OnlyAdded = -0.5,
    /// The change in the predicates that actions change.
    Changing = -2.1,
    /// The share of the new atom's links to other atoms that other actions have too.
    AddsFamiliar = -0.9,
    /// The same for an atom that is removed.
    RemovesFamiliar = 1.0,
    /// The change in how like its nearest twin the action is.
    Twin = -4.7,
    /// The change in how well some other action undoes it.
    Inverse = -3.2,
    /// An invariant is gained.
    GainsInvariant = -0.9,
    /// An invariant becomes exact.
    GainsExactness = -3.5,
    /// An invariant is lost that only this action bore out.
    LosesInvariant = 0.3,
    /// An invariant is lost that other actions bear out.
    BreaksInvariant = 3.3,
    /// An invariant is no longer exact.
    LosesExactness = -0.6,
    /// The change in the actions that need two facts which an invariant excludes.
    Contradictions = 3.1,

    // The plans of the repaired task.
    /// The share of its steps in which a removed precondition held.
    OftenHeld = 1.3,
    /// Each effect of the edited action that at some step changed nothing.
    IdleEffects = 1.7,
    /// The share of a plan that must fail which lies after its failing step.
    EarlyFailure = 7.4,
    /// Each initial fact or value that another repair's plan relies on and this one's does not.
    IdleStatements = 0.4,
    /// The share of the rules that another repair's plan rests on and this one's does not.
    BypassedRules = 3.2,
    /// Each action that another repair's plan uses and this one's does not.
    UnusedActions = 0.7,
    /// The log of how many times as long the longest plan of a repair is.
    ShortCut = -0.2,
}

/// The signs that a repair shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signs(Vec<(Sign, f64)>);

impl Signs {
    pub(crate) fn of(sign: Sign) -> Self {
        Self(vec![(sign, 1.0)])
    }

    pub(crate) fn show(&mut self, sign: Sign, degree: impl Into<f64>) {
        let degree = degree.into();
        if degree != 0.0 {
            self.0.push((sign, degree));
        }
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub(crate) fn has(&self, sign: Sign) -> bool {
        self.0.iter().any(|&(own, _)| own == sign)
    }

    /// Each with its degree. One may come several times.
    pub fn iter(&self) -> impl Iterator<Item = (Sign, f64)> {
        self.0.iter().copied()
    }

    /// Lower is likelier.
    pub fn cost(&self) -> f64 {
        self.iter()
            .map(|(sign, degree)| sign.weight() * degree)
            .sum()
    }
}
