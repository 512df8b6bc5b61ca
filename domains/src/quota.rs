//! How many things of each kind the edits of a map may leave. Without limits, a map evolves into a heap of coins.

/// A map that starts outside these limits may stay there, but gets no further from them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota<Kind> {
    pub(crate) kind: Kind,
    pub(crate) least: usize,
    pub(crate) most: usize,
}

impl<Kind> Quota<Kind> {
    pub(crate) const fn up_to(kind: Kind, most: usize) -> Self {
        Self {
            kind,
            least: 0,
            most,
        }
    }

    /// Whether an edit may take the count from one number to another.
    pub(crate) fn allows(&self, before: usize, after: usize) -> bool {
        (self.least.min(before)..=self.most.max(before)).contains(&after)
    }
}

/// One map's things, with another's in their place beyond a cut, one to a tile and where they `fit`. Its own fill
/// up what the other leaves, so that mixing does not thin a map out. Things without a quota stay.
pub(crate) fn splice<Kind: Copy + PartialEq, Tile: Copy + PartialEq>(
    quotas: &[Quota<Kind>],
    [own, other]: [&[(Kind, Tile)]; 2],
    is_beyond: impl Fn(Tile) -> bool,
    fits: impl Fn(Kind, Tile) -> bool,
) -> Vec<(Kind, Tile)> {
    let quota = |kind| quotas.iter().find(|quota| quota.kind == kind);
    let count =
        |things: &[(Kind, Tile)], kind| things.iter().filter(|thing| thing.0 == kind).count();
    let mut things = own.to_vec();
    things.retain(|&(kind, tile)| quota(kind).is_none() || !is_beyond(tile));
    for &(kind, tile) in other.iter().chain(own).filter(|thing| is_beyond(thing.1)) {
        let has_room =
            quota(kind).is_some_and(|it| count(&things, kind) < it.most.max(count(own, kind)));
        if has_room && fits(kind, tile) && things.iter().all(|thing| thing.1 != tile) {
            things.push((kind, tile));
        }
    }
    let keeps_to =
        |quota: &Quota<Kind>| quota.allows(count(own, quota.kind), count(&things, quota.kind));
    if quotas.iter().all(keeps_to) {
        things
    } else {
        own.to_vec()
    }
}
