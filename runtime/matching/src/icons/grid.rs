//! Reads a shape string: 16 by 16 cells, row by row, with two bits of ink each and three cells to a base64url digit.

pub(super) const CELLS: usize = 16;
const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The ink of each cell, from 0 to 1.
pub(super) struct Grid([f32; CELLS * CELLS]);

impl Grid {
    /// `None` for a string that is no shape, or that draws nothing.
    pub(super) fn parse(shape: &str) -> Option<Self> {
        if shape.len() != (CELLS * CELLS).div_ceil(3) {
            return None;
        }
        let mut cells = [0.0; CELLS * CELLS];
        for (three, digit) in cells.chunks_mut(3).zip(shape.chars()) {
            let bits = DIGITS.find(digit)?;
            for (cell, shift) in three.iter_mut().zip([4, 2, 0]) {
                *cell = ((bits >> shift) & 3) as f32 / 3.0;
            }
        }
        cells.iter().any(|&ink| ink > 0.0).then_some(Self(cells))
    }

    /// The levels of ink by which two grids differ, over all cells.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        (3.0 * self.0.iter().zip(&other.0).map(|(a, b)| (a - b).abs()).sum::<f32>()).round()
    }

    fn ink(&self, x: usize, y: usize) -> f32 {
        self.0[y * CELLS + x]
    }

    /// The cells to the top left, top right, bottom left and bottom right of a corner. Beyond the grid is no ink.
    pub(super) fn around(&self, x: usize, y: usize) -> [f32; 4] {
        let inside = 1..=CELLS;
        [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]
            .map(|(x, y)| if inside.contains(&x) && inside.contains(&y) { self.ink(x - 1, y - 1) } else { 0.0 })
    }
}
