//! The small structures that graph algorithms share: adjacency lists, union-find and strongly
//! connected components. Nodes are numbers, of any [`Idx`](crate::Idx) type.

mod components;
mod lists;
mod union_find;

pub use components::strong_components;
pub use lists::Lists;
pub use union_find::UnionFind;
