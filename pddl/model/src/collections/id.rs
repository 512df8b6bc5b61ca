//! Typed indices, so that one kind of id cannot stand in for another.

/// Declares an id.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility struct $name(u32);

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                hasher.write_u32(self.0);
            }

            /// Two ids to a word, since tuples of objects are hashed in the inner loops of joins.
            #[inline]
            fn hash_slice<H: std::hash::Hasher>(ids: &[Self], hasher: &mut H) {
                for pair in ids.chunks(2) {
                    let last = pair[pair.len() - 1];
                    hasher.write_u64(u64::from(pair[0].0) << 32 | u64::from(last.0));
                }
            }
        }

        impl $name {
            /// The id at a position in its table.
            #[inline]
            $visibility const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in its table. Ids are dense and start at 0.
            #[inline]
            $visibility const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
