//! Maps over rayon's threads whose results, errors too, are the same on any number of them.
//!
//! Rayon's iterators are compiled anew for each closure, which costs seconds for every dozen. Here
//! only one is, behind a `dyn` call that the work on an item dwarfs.

use std::sync::Mutex;

use questlab_pddl::Error;
use rayon::prelude::*;

/// The results of `work`, in the order of the items.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let slot = |item| Mutex::new((Some(item), None));
    let slots: Vec<_> = items.into_iter().map(slot).collect();
    for_each(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("a slot has one user");
        *result = item.take().map(&work);
    });
    slots
        .into_iter()
        .filter_map(|slot| slot.into_inner().ok()?.1)
        .collect()
}

/// The same for work that can fail. The error is that of the first item that has one.
pub fn try_map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    map(items, work).into_iter().collect()
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    // Items differ widely in cost, so any one may be stolen.
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

#[cfg(test)]
mod tests {
    use super::*;
    use questlab_pddl::Diagnostic;

    #[test]
    fn results_and_errors_come_in_the_order_of_the_items() {
        assert_eq!(map(0..500, |n| n * 2), Vec::from_iter((0..1000).step_by(2)));
        let fail = |n: usize| match n % 100 {
            99 => Err(Diagnostic::error(format!("item {n}")).into()),
            _ => Ok(n),
        };
        assert!(
            try_map(0..500, fail)
                .unwrap_err()
                .to_string()
                .contains("item 99")
        );
    }
}
