//! Numbers of states, inputs and outputs, each a type of its own so that they cannot be mixed up.
//!
//! Each is four bytes, and indexes slices and vectors directly: `distance[state]`.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::ops::{Index, IndexMut};

/// A position in a list.
pub trait Idx: Copy + Ord + Hash + Debug + Send + Sync + 'static {
    /// Marks an absence in tables too large for `Option`. It is greater than every position.
    const NONE: Self;

    fn new(position: usize) -> Self;

    fn index(self) -> usize;

    /// The first `count` positions.
    #[inline]
    fn range(count: usize) -> Indices<Self> {
        Indices { positions: 0..count as u32, kind: std::marker::PhantomData }
    }

    /// Pairs each item with its position.
    #[inline]
    fn enumerate<I: IntoIterator>(items: I) -> impl Iterator<Item = (Self, I::Item)> {
        items.into_iter().enumerate().map(|(position, item)| (Self::new(position), item))
    }

    /// Nothing for [`Idx::NONE`].
    #[inline]
    fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// The positions of a list, in order.
#[derive(Clone, Debug)]
pub struct Indices<I> {
    positions: std::ops::Range<u32>,
    kind: std::marker::PhantomData<I>,
}

impl<I: Idx> Iterator for Indices<I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        self.positions.next().map(|position| I::new(position as usize))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<I> {
        self.positions.nth(skipped).map(|position| I::new(position as usize))
    }
}

impl<I: Idx> DoubleEndedIterator for Indices<I> {
    #[inline]
    fn next_back(&mut self) -> Option<I> {
        self.positions.next_back().map(|position| I::new(position as usize))
    }
}

impl<I: Idx> ExactSizeIterator for Indices<I> {}

/// For the nodes of graphs and trees, which have no type of their own.
impl Idx for u32 {
    const NONE: u32 = u32::MAX;

    #[inline]
    fn new(position: usize) -> u32 {
        debug_assert!(position <= u32::MAX as usize);
        position as u32
    }

    #[inline]
    fn index(self) -> usize {
        self as usize
    }
}

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl Idx for $name {
            const NONE: $name = $name(u32::MAX);

            #[inline]
            fn new(position: usize) -> $name {
                $name(u32::new(position))
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        index_types!(@lists $name, [T], Vec<T>);
    )*};
    (@lists $name:ident, $($list:ty),*) => {$(
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, position: $name) -> &T {
                &self[position.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, position: $name) -> &mut T {
                &mut self[position.0 as usize]
            }
        }
    )*};
}

index_types! {
    /// A position in a machine's list of states.
    State,
    /// A position in a machine's input alphabet.
    Input,
    /// A position in a machine's output alphabet.
    Output,
}
