//! The flags for a platformer player's noise.

use questlab_domains::platformer::{Noise, Profile};

fn ticks(text: &str) -> Result<f64, &'static str> {
    let ticks = text
        .parse()
        .ok()
        .filter(|ticks| (0.0..=30.0).contains(ticks));
    ticks.ok_or("expected a number of ticks from 0 to 30")
}

#[derive(clap::Args)]
pub(crate) struct Hands {
    /// On tiles: the mean ticks by which a jump is early or late [default: 4, or 2 for hardcore]
    #[arg(long, value_name = "TICKS", value_parser = ticks)]
    timing: Option<f64>,
    /// On tiles: the mean ticks by which the player stops too late [default: 2, or 1 for hardcore]
    #[arg(long, value_name = "TICKS", value_parser = ticks)]
    reaction: Option<f64>,
}

impl Hands {
    pub(crate) fn are_given(&self) -> bool {
        self.timing.or(self.reaction).is_some()
    }

    pub(crate) fn noise(&self, profile: Profile) -> Noise {
        let usual = profile.noise();
        Noise::new(
            self.timing.unwrap_or(usual.timing),
            self.reaction.unwrap_or(usual.reaction),
        )
    }
}
