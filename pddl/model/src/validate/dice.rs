//! Goes through all the ways in which the effects of chance in one step can turn out.

/// An odometer. Go through the effects once, advance it, and repeat until it has come round.
#[derive(Default)]
pub(super) struct Dice {
    /// For each effect that was met, its branch and its number of branches.
    picks: Vec<(usize, usize)>,
    rolled: usize,
}

impl Dice {
    /// The branch of the next effect.
    pub(super) fn roll(&mut self, branches: usize) -> usize {
        if self.rolled == self.picks.len() {
            self.picks.push((0, branches));
        }
        self.rolled += 1;
        self.picks[self.rolled - 1].0
    }

    /// False once every way has been gone through.
    pub(super) fn advance(&mut self) -> bool {
        self.rolled = 0;
        while let Some((branch, branches)) = self.picks.pop() {
            if branch + 1 < branches {
                self.picks.push((branch + 1, branches));
                return true;
            }
        }
        false
    }
}
