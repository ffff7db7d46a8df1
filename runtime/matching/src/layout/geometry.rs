//! Boxes, and how they lie to one another. All lengths are in pixels.

/// Boxes that touch may overlap by this much.
pub(crate) const SLACK: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl From<[f64; 4]> for Area {
    fn from([x, y, width, height]: [f64; 4]) -> Self {
        Self { left: x, top: y, right: x + width, bottom: y + height }
    }
}

impl Area {
    pub(crate) fn width(self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub(crate) fn size(self) -> f64 {
        self.width() * self.height()
    }

    pub(crate) fn centre(self) -> (f64, f64) {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The space between the two from left to right. It is negative where they overlap.
    pub(crate) fn gap_across(self, other: Self) -> f64 {
        self.left.max(other.left) - self.right.min(other.right)
    }

    pub(crate) fn gap_down(self, other: Self) -> f64 {
        self.top.max(other.top) - self.bottom.min(other.bottom)
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        self.gap_across(other).max(0.0).hypot(self.gap_down(other).max(0.0))
    }

    /// They overlap by at least half the height of the lower one.
    pub(crate) fn shares_a_line(self, other: Self) -> bool {
        self.gap_down(other) < 0.0 && -self.gap_down(other) >= self.height().min(other.height()) / 2.0
    }

    /// They overlap by at least half the width of the narrower one.
    pub(crate) fn shares_a_column(self, other: Self) -> bool {
        self.gap_across(other) < 0.0 && -self.gap_across(other) >= self.width().min(other.width()) / 2.0
    }

    pub(crate) fn is_above(self, other: Self) -> bool {
        self.bottom <= other.top + SLACK
    }

    pub(crate) fn is_left_of(self, other: Self) -> bool {
        self.right <= other.left + SLACK
    }
}
