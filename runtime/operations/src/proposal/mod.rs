//! From a trajectory to the project: propose, review, verify, and apply what a person has approved.

mod apply;
mod propose;
mod review;
mod written;

pub use propose::{ProposeRequest, Proposed};
pub use review::Review;
pub use written::WrittenProposal;
