//! The 32 features of the paper's Table 1, gathered as events arrive. Only the open window and
//! what is in view are kept, so the cost does not grow with the length of a game.

use super::{EventKind, GameEvent};
use questlab_pddl::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The features' names, F1 first. Shares run from 0 to 1, and a share of nothing is 0.
pub const FEATURES: [&str; 32] = [
    "standing",
    "walking",
    "colliding",
    "new_areas",
    "shots",
    "hit_share",
    "miss_share",
    "killed_share",
    "shot_interval_mean",
    "shot_interval_sd",
    "kill_distance_mean",
    "kill_distance_sd",
    "hit_distance_mean",
    "hit_distance_sd",
    "kill_delay_mean",
    "kill_delay_sd",
    "medkit_share",
    "medkit_needless",
    "medkit_delay_mean",
    "medkit_delay_sd",
    "ammo_share",
    "ammo_needless",
    "ammo_delay_mean",
    "ammo_delay_sd",
    "talked_share",
    "talk_delay_mean",
    "talk_delay_sd",
    "saved_share",
    "save_delay_mean",
    "save_delay_sd",
    "damage",
    "turns",
];

/// The values of [`FEATURES`] in one window.
pub type Features = [f64; 32];

/// A kit is needless to a player who has this share or more.
const ALMOST_FULL: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Thing {
    Enemy,
    Medkit,
    Ammo,
    Person,
    Victim,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Motion {
    #[default]
    Standing,
    Walking,
    Colliding,
}

/// The player's dealings with one kind of thing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Dealings {
    /// What has been in view in this window, but perhaps not what is still in view from before.
    seen: BTreeSet<String>,
    /// The seconds from sighting each to killing, taking, greeting or saving it.
    delays: BTreeMap<String, f64>,
    needless: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Window {
    seconds_in: [f64; 3],
    dealings: [Dealings; 5],
    shot_times: Vec<f64>,
    hit_distances: Vec<f64>,
    kill_distances: Vec<f64>,
    new_areas: f64,
    damage: f64,
    turns: f64,
}

/// Cuts one player's events into windows of equal length, from time 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extractor {
    seconds: f64,
    closed: u32,
    now: f64,
    motion: Motion,
    /// What is in view, and since when.
    in_view: BTreeMap<String, (Thing, f64)>,
    /// How many of those there are of each kind. A save may lack it.
    #[serde(default)]
    counts_in_view: [usize; 5],
    areas: BTreeSet<String>,
    window: Window,
}

fn share(part: f64, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part / whole as f64 }
}

/// The mean and the population's standard deviation.
fn moments(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let values: Vec<_> = values.into_iter().collect();
    let mean = share(values.iter().sum(), values.len());
    [
        mean,
        share(
            values
                .iter()
                .map(|value| (value - mean) * (value - mean))
                .sum(),
            values.len(),
        )
        .sqrt(),
    ]
}

impl Window {
    /// `seen` counts the things of each kind that were in view at any time.
    fn features(&self, seconds: f64, seen: [usize; 5]) -> Features {
        let [enemies, medkits, ammo, people, victims] = &self.dealings;
        let handled = |kind: Thing| {
            share(
                self.dealings[kind as usize].delays.len() as f64,
                seen[kind as usize],
            )
        };
        let delays = |kind: &Dealings| moments(kind.delays.values().copied());
        let needless = |kind: &Dealings| share(kind.needless, kind.delays.len());
        // A shot of the window before may land in this one.
        let shots = self.shot_times.len();
        let hits = self.hit_distances.len().min(self.shot_times.len());
        let parts: [&[f64]; 15] = [
            &self.seconds_in.map(|spent| spent / seconds),
            &[
                self.new_areas,
                shots as f64,
                share(hits as f64, shots),
                share((shots - hits) as f64, shots),
                handled(Thing::Enemy),
            ],
            &moments(self.shot_times.windows(2).map(|pair| pair[1] - pair[0])),
            &moments(self.kill_distances.iter().copied()),
            &moments(self.hit_distances.iter().copied()),
            &delays(enemies),
            &[handled(Thing::Medkit), needless(medkits)],
            &delays(medkits),
            &[handled(Thing::Ammo), needless(ammo)],
            &delays(ammo),
            &[handled(Thing::Person)],
            &delays(people),
            &[handled(Thing::Victim)],
            &delays(victims),
            &[self.damage, self.turns],
        ];
        parts.concat().try_into().expect("the table has 32 rows")
    }
}

impl Extractor {
    /// For windows of so many seconds.
    pub fn new(seconds: f64) -> Result<Self, Diagnostic> {
        if !(0.1..=1e6).contains(&seconds) {
            return Err(Diagnostic::error(format!(
                "a window lasts from 0.1 to a million seconds, and not {seconds}"
            )));
        }
        Ok(Self {
            seconds,
            closed: Default::default(),
            now: Default::default(),
            motion: Default::default(),
            in_view: Default::default(),
            counts_in_view: [0; 5],
            areas: Default::default(),
            window: Default::default(),
        })
    }

    /// Says whether it would take these events in turn, and about how many windows they would end.
    pub fn check<'e>(
        &self,
        events: impl IntoIterator<Item = &'e GameEvent>,
    ) -> Result<usize, Diagnostic> {
        let mut now = self.now;
        for event in events {
            event.check_after(now, self.seconds)?;
            now = event.time;
        }
        let windows = (now / self.seconds - f64::from(self.closed)).abs();
        if (self.now / self.seconds - f64::from(self.closed)).abs() > 2.0 || windows.is_nan() {
            return Err(Diagnostic::error(
                "the saved windows do not fit the saved time",
            ));
        }
        Ok(windows as usize)
    }

    /// Takes the next event, and gives the windows that ended at or before it. An error changes nothing.
    pub fn push(&mut self, event: &GameEvent) -> Result<Vec<Features>, Diagnostic> {
        self.check([event])?;
        if self
            .counts_in_view
            .iter()
            .try_fold(0_usize, |sum, &count| sum.checked_add(count))
            != Some(self.in_view.len())
        {
            self.counts_in_view = [0; 5];
            for &(thing, _) in self.in_view.values() {
                self.counts_in_view[thing as usize] += 1;
            }
        }
        let end = |this: &Self| questlab_pddl::tidy((f64::from(this.closed) + 1.0) * this.seconds);
        let mut ended = Vec::new();
        while event.time >= end(self) && self.closed < u32::MAX {
            self.pass_until(end(self));
            let seen = self.seen_counts();
            ended.push(std::mem::take(&mut self.window).features(self.seconds, seen));
            self.closed += 1;
        }
        self.pass_until(event.time);
        self.record(event);
        Ok(ended)
    }

    /// Things that stay in view are counted and not listed, so that they cost a window nothing.
    fn seen_counts(&self) -> [usize; 5] {
        std::array::from_fn(|kind| {
            let has_left = |id: &&String| {
                self.in_view
                    .get(*id)
                    .is_none_or(|&(thing, _)| thing as usize != kind)
            };
            self.counts_in_view[kind]
                + self.window.dealings[kind]
                    .seen
                    .iter()
                    .filter(has_left)
                    .count()
        })
    }

    fn pass_until(&mut self, time: f64) {
        self.window.seconds_in[self.motion as usize] +=
            time - std::mem::replace(&mut self.now, time);
    }

    fn record(
        &mut self,
        GameEvent {
            event, id, value, ..
        }: &GameEvent,
    ) {
        let value = value.unwrap_or_default();
        match event {
            EventKind::Stand => self.motion = Motion::Standing,
            EventKind::Walk => self.motion = Motion::Walking,
            EventKind::Collide => self.motion = Motion::Colliding,
            EventKind::Turn => self.window.turns += 1.0,
            EventKind::Enter => self.window.new_areas += f64::from(self.areas.insert(id.clone())),
            EventKind::SeeEnemy => _ = self.see(Thing::Enemy, id),
            EventKind::SeeMedkit => _ = self.see(Thing::Medkit, id),
            EventKind::SeeAmmo => _ = self.see(Thing::Ammo, id),
            EventKind::SeePerson => _ = self.see(Thing::Person, id),
            EventKind::SeeVictim => _ = self.see(Thing::Victim, id),
            EventKind::LoseSight => self.lose_sight(id),
            EventKind::Shoot => self.window.shot_times.push(self.now),
            EventKind::Hit => self.window.hit_distances.push(value),
            EventKind::Kill => {
                self.window.kill_distances.push(value);
                self.deal_with(Thing::Enemy, id, false);
            }
            EventKind::TakeMedkit => self.deal_with(Thing::Medkit, id, value >= ALMOST_FULL),
            EventKind::TakeAmmo => self.deal_with(Thing::Ammo, id, value >= ALMOST_FULL),
            EventKind::Talk => self.deal_with(Thing::Person, id, false),
            EventKind::Save => self.deal_with(Thing::Victim, id, false),
            EventKind::Damage => self.window.damage += value,
            EventKind::Tick => {}
        }
    }

    /// Returns the time since which it has been in view.
    fn see(&mut self, thing: Thing, id: &str) -> f64 {
        self.window.dealings[thing as usize]
            .seen
            .insert(id.to_owned());
        let come_into_view = || {
            self.counts_in_view[thing as usize] += 1;
            (thing, self.now)
        };
        self.in_view
            .entry(id.to_owned())
            .or_insert_with(come_into_view)
            .1
    }

    fn lose_sight(&mut self, id: &str) {
        if let Some((id, (thing, _))) = self.in_view.remove_entry(id) {
            let count = &mut self.counts_in_view[thing as usize];
            *count = count.saturating_sub(1);
            self.window.dealings[thing as usize].seen.insert(id);
        }
    }

    /// What the player deals with counts as seen, so no share exceeds 1.
    fn deal_with(&mut self, thing: Thing, id: &str, is_needless: bool) {
        let delay = self.now - self.see(thing, id);
        let dealings = &mut self.window.dealings[thing as usize];
        if !dealings.delays.contains_key(id) {
            dealings.delays.insert(id.to_owned(), delay);
            dealings.needless += f64::from(is_needless);
        }
        if thing != Thing::Person {
            self.lose_sight(id);
        }
    }
}
