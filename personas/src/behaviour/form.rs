//! The form on which an observer rates a stretch of play.

/// Each is rated from -5 ("not even a little") to 5 ("a lot"). They come in pairs, one for each
/// axis: the first of a pair raises it, and the second lowers it.
pub const STATEMENTS: [&str; 10] = [
    "The player leaves the route to see new places, and picks up whatever is there.",
    "The player goes only where the objective demands.",
    "The player aims well, stays unhurt, and takes kits only when they are needed.",
    "The player wastes shots and kits, and walks into harm.",
    "The player goes straight up to people to talk.",
    "The player passes people by, or puts off talking.",
    "The player goes to the aid of people in danger.",
    "The player leaves people in danger to their fate.",
    "The player hunts down every enemy, and moves erratically.",
    "The player fights only when threatened, and moves with purpose.",
];

/// The five axes, in -1..1, from the ten ratings.
pub fn score_form(ratings: &[f64; 10]) -> [f64; 5] {
    std::array::from_fn(|axis| (ratings[2 * axis] - ratings[2 * axis + 1]) / 10.0)
}
