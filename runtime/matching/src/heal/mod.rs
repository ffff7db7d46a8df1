//! Finds a recorded element again after its candidates have stopped finding it.
//!
//! Likeness is not enough, since a removed element leaves its neighbours behind. So a fingerprint also keeps the
//! elements that were most like it. Those and the page's other bindings are matched together with the lost element.

pub mod features;
pub mod model;

mod constraints;
mod looks;
mod pairing;
mod remember;
#[cfg(test)]
mod tests;

pub use pairing::{Lost, pairs};
pub use remember::remember;

use self::features::Features;
use self::model::{Pairs, WEIGHTS, probabilities};
use crate::features::Page;

/// What a repair has to reach.
#[derive(Clone, Copy)]
pub struct Bar {
    pub threshold: f64,
    pub margin: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub node: usize,
    /// The probability that it is the recorded element.
    pub score: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Found,
    /// Nothing is enough like it.
    TooUnlike,
    /// The best and the next are too close to choose between.
    Ambiguous,
    /// The best is an element that stood beside it while it was recorded.
    Neighbour,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocalized {
    pub verdict: Verdict,
    pub best: Option<Ranked>,
    pub runner_up: Option<Ranked>,
}

pub fn relocalize(page: &Page, lost: &Lost, bar: Bar) -> Relocalized {
    decide(&pairs(page, lost), &WEIGHTS, bar)
}

pub fn decide(pairs: &Pairs, weights: &Features, bar: Bar) -> Relocalized {
    let odds = pairs.odds(weights);
    let together = probabilities(&odds).into_iter().next().unwrap_or_default();
    let alone = probabilities(&odds[..odds.len().min(1)]).into_iter().next().unwrap_or_default();
    let mut order: Vec<usize> = (0..together.len()).filter(|live| together[*live] > 0.0).collect();
    order.sort_by(|a, b| together[*b].total_cmp(&together[*a]));
    let ranked = |place: usize| order.get(place).map(|live| Ranked { node: pairs.live[*live], score: together[*live] });
    let (best, runner_up) = (ranked(0), ranked(1));
    let (first, second) = (best.map_or(0.0, |it| it.score), runner_up.map_or(0.0, |it| it.score));
    let verdict = if best.is_some() && first >= bar.threshold && first - second >= bar.margin {
        Verdict::Found
    } else if runner_up.is_some() && first + second >= bar.threshold {
        Verdict::Ambiguous
    } else if order.first().is_some_and(|live| alone[*live] >= bar.threshold) {
        Verdict::Neighbour
    } else {
        Verdict::TooUnlike
    };
    Relocalized { verdict, best, runner_up }
}
