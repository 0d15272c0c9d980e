//! Graphs: work that is described once, and launched often for the price of one launch.

mod building;
mod capture;
mod contents;
mod node;
mod object;
mod tracking;

pub use node::GraphNode;
pub use object::Graph;
