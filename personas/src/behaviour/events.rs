//! The log that a game writes.

use questlab_pddl::Diagnostic;
use serde::{Deserialize, Serialize};

/// A longer silence is surely a clock in other units.
const MAX_SKIPPED_WINDOWS: f64 = 10_000.0;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    /// From now on the player stands still, as at the start.
    Stand,
    /// From now on the player walks.
    Walk,
    /// From now on the player pushes against an obstacle.
    Collide,
    /// The player changes direction.
    Turn,
    /// The player enters the area `id`.
    Enter,
    /// The enemy `id` comes into view.
    SeeEnemy,
    /// The medic kit `id` comes into view.
    SeeMedkit,
    /// The ammunition kit `id` comes into view.
    SeeAmmo,
    /// The person `id` comes into view.
    SeePerson,
    /// The person in danger `id` comes into view.
    SeeVictim,
    /// `id` goes out of view.
    LoseSight,
    /// The player fires.
    Shoot,
    /// A shot hits the enemy `id` at the distance `value`.
    Hit,
    /// The enemy `id` dies at the distance `value`.
    Kill,
    /// The player takes the medic kit `id`, with the share `value` of full life.
    TakeMedkit,
    /// The player takes the ammunition kit `id`, with the share `value` of a full clip.
    TakeAmmo,
    /// The player talks with `id`.
    Talk,
    /// The player saves `id`.
    Save,
    /// The player loses `value` life.
    Damage,
    /// Time passes. It closes any window that has run out.
    Tick,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GameEvent {
    /// Seconds since the start of play.
    pub time: f64,
    /// What happened.
    pub event: EventKind,
    /// Whom or what it concerns.
    #[serde(default)]
    pub id: String,
    /// A distance, a share or an amount, for the kinds that have one.
    pub value: Option<f64>,
}

impl GameEvent {
    /// An event. `id` is empty for the kinds that have none.
    pub fn new(time: f64, event: EventKind, id: impl Into<String>, value: Option<f64>) -> Self {
        Self {
            time,
            event,
            id: id.into(),
            value,
        }
    }

    /// Says whether it can follow an event at the time `before`, in windows of so many seconds.
    pub fn check_after(&self, before: f64, window: f64) -> Result<(), Diagnostic> {
        let time = self.time;
        if let Some(fault) = self.fault() {
            Err(Diagnostic::error(fault))
        } else if time < before {
            Err(Diagnostic::error(format!(
                "time runs backwards, from {before} to {time}"
            )))
        } else if !(0.0..MAX_SKIPPED_WINDOWS).contains(&((time - before) / window)) {
            Err(
                Diagnostic::error(format!("time jumps from {before} to {time}"))
                    .with_help("times are seconds since the start of play"),
            )
        } else {
            Ok(())
        }
    }

    /// What is wrong with it, whatever came before.
    fn fault(&self) -> Option<&'static str> {
        use EventKind::{
            Collide, Damage, Hit, Kill, Shoot, Stand, TakeAmmo, TakeMedkit, Tick, Turn, Walk,
        };
        let is_within = |most: f64| {
            self.value
                .is_some_and(|value| (0.0..=most).contains(&value))
        };
        match self.event {
            Hit | Kill | Damage if !is_within(1e12) => Some("this event needs a `value` from 0 up"),
            TakeMedkit | TakeAmmo if !is_within(1.0) => {
                Some("this event needs a `value` from 0 to 1: the share that the player had before")
            }
            Stand | Walk | Collide | Turn | Shoot | Damage | Tick => None,
            _ => self.id.is_empty().then_some("this event needs an `id`"),
        }
    }
}
