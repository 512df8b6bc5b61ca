//! Typed indices, so that one kind of id cannot stand in for another.

macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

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
pub(crate) use index_type;
