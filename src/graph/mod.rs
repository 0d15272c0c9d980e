//! Graphs: work that is described once, and launched often for the price of one launch.

mod building;
mod capture;
mod captured_flow;
mod changing;
mod condition;
mod contents;
mod needs;
mod nesting;
mod node;
mod object;
mod tracking;
mod updating;

pub(crate) use needs::{Observer, observe_launches};
pub(crate) use nesting::capture_as_child;
pub use node::GraphNode;
pub use object::Graph;
