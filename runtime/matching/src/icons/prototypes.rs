//! Icons of popular sets that the network names rightly but without confidence.
//!
//! A plain arrow or a hamburger is drawn much like some other icons, which keeps its chance under the threshold.

use super::grid::Grid;

/// Each line is a class name and a shape.
const PROTOTYPES: &str = include_str!("prototypes.txt");
/// The most levels of ink, over all cells, by which a shape may differ from a prototype.
const NEAR: f32 = 12.0;

/// Whether the grid is all but the same as a prototype of the class.
pub(super) fn confirm(name: &str, grid: &Grid) -> bool {
    PROTOTYPES
        .lines()
        .filter_map(|line| Grid::parse(line.strip_prefix(name)?.strip_prefix(' ')?))
        .any(|prototype| prototype.distance(grid) <= NEAR)
}
