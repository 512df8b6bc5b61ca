//! Many short lists of numbers in one block of memory.

#[derive(Clone, Debug)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            starts: vec![0],
            items: Vec::new(),
        }
    }
}

impl Lists {
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of items in all lists.
    pub(crate) fn total(&self) -> usize {
        self.items.len()
    }

    /// Where a list lies among all items.
    #[inline]
    pub(crate) fn span(&self, index: u32) -> std::ops::Range<usize> {
        self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize
    }

    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &[u32] {
        &self.items[self.span(index)]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len() as u32).map(|index| self.get(index))
    }

    /// For each item below `count`, the lists that hold it, in order.
    pub(crate) fn inverted(&self, count: usize) -> Self {
        let mut starts = vec![0; count + 1];
        for &item in &self.items {
            starts[item as usize + 1] += 1;
        }
        for item in 0..count {
            starts[item + 1] += starts[item];
        }
        let mut next = starts.clone();
        let mut items = vec![0; self.items.len()];
        for (index, list) in (0..).zip(self.iter()) {
            for &item in list {
                items[next[item as usize] as usize] = index;
                next[item as usize] += 1;
            }
        }
        Self { starts, items }
    }
}
