//! The kinds of manifest, and the reading of one kind's settings.

use crate::experiment::{Experiment, FORMAT};
use questlab_pddl::{Error, Source};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

/// A label, and the place of a number in a summary.
type Headline = (&'static str, &'static str);

macro_rules! kinds {
    ($($kind:ident: $settings:ty, $headlines:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum Kind { $($kind,)* }

        impl Kind {
            fn read(self, source: &Source, left_out: &[&str]) -> Result<Box<dyn Experiment>, Error> {
                Ok(match self { $(Self::$kind => Box::new(source.parse_toml_without::<$settings>(FORMAT, left_out)?),)* })
            }

            /// The figures by which a sweep compares its units.
            pub(crate) fn headlines(self) -> &'static [Headline] {
                match self { $(Self::$kind => &$headlines,)* }
            }

            pub(super) fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<(Self, schemars::Schema)> {
                vec![$((Self::$kind, <$settings as schemars::JsonSchema>::json_schema(generator)),)*]
            }
        }
    };
}

kinds! {
    Aar: crate::aar::AarManifest,
        [("evolved AAR", "/engines/0/evolved/mean"), ("random AAR", "/engines/0/random/mean"), ("significant seeds", "/engines/0/significant_seeds"), ("supported seeds", "/engines/0/supported_seeds"), ("finish rate", "/finish_rate")];
    Agreement: crate::agreement::AgreementManifest, [("AAR in the first world", "/worlds/0/agreement/between_personas/mean")];
    Planners: crate::planners::PlannersManifest, [("tasks that the first planner solves", "/planners/0/solved")];
    QuestStory: crate::quests::StoryManifest, [("replans", "/replans")];
    QuestScaling: crate::quests::ScalingManifest,
        [("seconds for the first hierarchy", "/quests/0/hierarchical_seconds"), ("flat seconds", "/quests/0/flat_seconds")];
    BehaviourModel: crate::players::BehaviourManifest, [("r in the first window", "/windows/0/r")];
    PersonaAgents: crate::traces::AgentsManifest, [("gain of the extended agents", "/extended_closer_by")];
    Frustration: crate::affect::FrustrationManifest,
        [("gap of the evolved level", "/designs/1/gap"), ("its quitting", "/designs/1/quit"), ("gap of the best random level", "/designs/2/gap")];
}

impl Kind {
    /// Whether its results are times, so that its units must not run side by side.
    pub(crate) fn is_benchmark(self) -> bool {
        matches!(self, Self::Planners | Self::QuestScaling)
    }

    /// Whether it pools `replicates` in one analysis. For the other kinds each is a unit.
    pub(super) fn pools_replicates(self) -> bool {
        matches!(self, Self::Aar | Self::Agreement)
    }

    /// Reads and checks the settings. Paths start from `folder`.
    pub(super) fn parse(
        self,
        source: &Source,
        folder: &Path,
    ) -> Result<Arc<dyn Experiment>, Error> {
        let mut experiment =
            self.read(source, &["replicates", "sweep", "slurm"][self.pools_replicates().into()..])?;
        experiment.check().map_err(|bad| bad.located(source))?;
        experiment.anchor_paths(folder);
        Ok(experiment.into())
    }
}
