//! Describes a grid by its edges, which look much the same in outline and filled styles.
//!
//! `scripts/icons/features.py` must compute the same numbers, because the network is fitted to them.

use super::grid::{CELLS, Grid};

/// The regions along one side. A region is 2 by 2 cells.
pub(super) const SIDE: usize = CELLS / 2;
const DIRECTIONS: usize = 8;
/// A region's edges in each direction, then the ink of its four cells.
pub(super) const CHANNELS: usize = DIRECTIONS + 4;
/// A corner on a region's border is shared with the next region.
const CORNER_SHARES: [f32; 3] = [0.25, 0.5, 0.25];

/// Row by row.
pub(super) type Regions = [[f32; CHANNELS]; SIDE * SIDE];

pub(super) fn regions_of(grid: &Grid) -> Regions {
    std::array::from_fn(|at| region_at(grid, at % SIDE * 2, at / SIDE * 2))
}

fn region_at(grid: &Grid, left: usize, top: usize) -> [f32; CHANNELS] {
    let mut region = [0.0; CHANNELS];
    for (y, share_y) in CORNER_SHARES.iter().enumerate() {
        for (x, share_x) in CORNER_SHARES.iter().enumerate() {
            for (direction, strength) in edge_between(grid.around(left + x, top + y)) {
                region[direction] += strength * share_x * share_y;
            }
        }
    }
    for strength in &mut region[..DIRECTIONS] {
        *strength = strength.sqrt();
    }
    region[DIRECTIONS..].copy_from_slice(&grid.around(left + 1, top + 1));
    region
}

/// The edge between four cells, as the nearest straight and the nearest slanted direction, each with its strength.
fn edge_between([top_left, top_right, bottom_left, bottom_right]: [f32; 4]) -> [(usize, f32); 2] {
    let falling = bottom_right - top_left;
    let rising = top_right - bottom_left;
    let (slanted, slanted_strength) = steeper(falling, rising);
    [steeper(falling + rising, falling - rising), (4 + slanted, slanted_strength)]
}

/// Which of two slopes is steeper and its sign, as a number from 0 to 3, and by how much it is steeper.
fn steeper(first: f32, second: f32) -> (usize, f32) {
    let lead = first.abs() - second.abs();
    if lead > 0.0 { (usize::from(first < 0.0), lead) } else { (2 + usize::from(second < 0.0), -lead) }
}

/// The cosine of two drawings' edges. Ink is left out, since any two filled icons share most of it.
pub(super) fn cosine(a: &Regions, b: &Regions) -> f64 {
    let lengths = (product(a, a) * product(b, b)).sqrt();
    if lengths > 0.0 { (product(a, b) / lengths).min(1.0) } else { 0.0 }
}

fn product(a: &Regions, b: &Regions) -> f64 {
    let pairs = a.iter().zip(b).flat_map(|(a, b)| a.iter().zip(b).take(DIRECTIONS));
    pairs.map(|(a, b)| f64::from(a * b)).sum()
}
