//! The emotion graph.

use crate::draw::chart::stacked_bars;
use crate::table::name_of;
use questlab_personas::affect::{Forecast, Sensation};

/// How often each sensation is felt at each challenge, as SVG.
pub fn emotion_graph(forecast: &Forecast) -> String {
    // Expected Punishment is at the foot of each bar, where its height is easiest to compare.
    let layers = [(3, 1), (4, 4), (5, 3), (0, 2), (1, 5), (2, 0)].map(|(sensation, colour)| {
        (
            name_of(&Sensation::ALL[sensation]).replace('-', " "),
            colour,
            forecast
                .parts
                .iter()
                .map(|part| part.sensations[sensation])
                .collect(),
        )
    });
    stacked_bars("challenge", "times felt", &layers).0
}
