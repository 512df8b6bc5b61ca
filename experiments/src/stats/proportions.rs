//! The paper's test that one proportion lies below another, as R's `prop.test` makes it with
//! `alternative = "less"` and no continuity correction.

use super::portable;
use questlab_personas::Ratio;
use statrs::distribution::{ContinuousCDF, Normal};

/// A one-sided test of `p1 < p2`. A figure is `None` where the counts do not define it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ProportionTest {
    /// The counts in evolved worlds.
    pub evolved: Ratio,
    /// The counts in random worlds.
    pub random: Ratio,
    /// The agreement in evolved worlds.
    pub p1: Option<f64>,
    /// The agreement in random worlds.
    pub p2: Option<f64>,
    /// The statistic, with the pooled variance and one degree of freedom.
    pub chi2: Option<f64>,
    /// The one-sided p-value.
    pub p_value: Option<f64>,
    /// The upper end of the one-sided 95% interval for `p1 - p2`, with unpooled variance.
    pub ci_upper: Option<f64>,
    /// The effect size, with the sign of `p1 - p2`.
    pub cohens_h: Option<f64>,
}

impl ProportionTest {
    pub(super) fn new(evolved: Ratio, random: Ratio) -> Self {
        let p1 = evolved.value();
        let p2 = random.value();
        let n1 = evolved.total as f64;
        let n2 = random.total as f64;
        let normal = Normal::standard();
        let pooled = (evolved.agreed + random.agreed) as f64 / (n1 + n2);
        let pooled_error = (pooled * (1.0 - pooled) * (1.0 / n1 + 1.0 / n2)).sqrt();
        let z = p1
            .zip(p2)
            .map(|(p1, p2)| (p1 - p2) / pooled_error)
            .filter(|z| z.is_finite());
        let upper = |(p1, p2): (f64, f64)| {
            let error = (p1 * (1.0 - p1) / n1 + p2 * (1.0 - p2) / n2).sqrt();
            (p1 - p2 + normal.inverse_cdf(0.95) * error).min(1.0)
        };
        let angle = |p: f64| 2.0 * libm::asin(p.sqrt());
        Self {
            evolved,
            random,
            p1,
            p2,
            chi2: z.map(|z| z * z),
            p_value: z.map(|z| portable(normal.cdf(z))),
            ci_upper: p1.zip(p2).map(upper).map(portable),
            cohens_h: p1.zip(p2).map(|(p1, p2)| angle(p1) - angle(p2)),
        }
    }
}
