//! Network flows: the cheapest circulation, and the lightest vertex cover of a bipartite graph as a
//! minimum cut. Both push flow through one residual graph.

pub mod bipartite;
mod circulation;
mod residual;

pub use circulation::Network;
