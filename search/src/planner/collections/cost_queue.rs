//! The queue for searches by whole costs, such as Dijkstra's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Costs below this have a bucket each; the rare higher ones share a heap.
const BUCKETS: usize = 1 << 10;

/// A priority queue whose keys never fall below the last one taken.
pub(crate) struct CostQueue {
    buckets: Vec<Vec<u32>>,
    current: usize,
    end: usize,
    overflow: BinaryHeap<Reverse<(u32, u32)>>,
}

impl CostQueue {
    pub(crate) fn new() -> Self {
        Self {
            buckets: vec![Vec::new(); BUCKETS],
            current: 0,
            end: 0,
            overflow: BinaryHeap::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        for bucket in &mut self.buckets[..self.end] {
            bucket.clear();
        }
        self.overflow.clear();
        (self.current, self.end) = (0, 0);
    }

    #[inline]
    pub(crate) fn push(&mut self, cost: u32, item: u32) {
        match self.buckets.get_mut(cost as usize) {
            Some(bucket) => {
                bucket.push(item);
                self.end = self.end.max(cost as usize + 1);
            }
            None => self.overflow.push(Reverse((cost, item))),
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(u32, u32)> {
        while self.current < self.end {
            if let Some(item) = self.buckets[self.current].pop() {
                return Some((self.current as u32, item));
            }
            self.current += 1;
        }
        self.overflow.pop().map(|Reverse(entry)| entry)
    }

    /// Replaces `batch` with items of the lowest cost, and returns that cost.
    #[inline]
    pub(crate) fn pop_batch(&mut self, batch: &mut Vec<u32>) -> Option<u32> {
        let (cost, last) = self.pop()?;
        batch.clear();
        if let Some(bucket) = self.buckets.get_mut(cost as usize) {
            std::mem::swap(bucket, batch);
        }
        batch.push(last);
        Some(cost)
    }
}
