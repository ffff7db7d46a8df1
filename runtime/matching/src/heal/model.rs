//! Matches recorded elements with live ones, one to one.
//!
//! Each pair has odds, from its features and the fitted weights. A matching is as likely as the product of the odds of
//! its pairs, and any element may be left out. So a live element that a former neighbour explains well is unlikely to
//! be the one that was lost, and two equally good ones get half the probability each.

use std::sync::LazyLock;

use super::features::{Feature, Features};

/// Belief propagation has settled after this many rounds.
const ROUNDS: usize = 12;

/// `examples/score` writes the file. It has a weight and the name of a feature on each line.
pub static WEIGHTS: LazyLock<Features> = LazyLock::new(|| {
    let mut weights = Features::default();
    for (weight, name) in include_str!("weights.txt").lines().filter_map(|line| line.trim().split_once(' ')) {
        if let (Some(feature), Ok(weight)) = (Feature::parse(name), weight.parse::<f64>()) {
            weights.set(feature, weight);
        }
    }
    weights
});

/// Recorded elements against live ones.
#[derive(Clone, Default)]
pub struct Pairs {
    /// The nodes of the live elements.
    pub live: Vec<usize>,
    /// For each recorded element, its features against each live one, where it could be that one. The first is the
    /// element that was lost.
    pub recorded: Vec<Vec<Option<Features>>>,
}

impl Pairs {
    pub fn odds(&self, weights: &Features) -> Vec<Vec<f64>> {
        let odds = |pair: &Option<Features>| pair.as_ref().map_or(0.0, |features| features.dot(weights).exp());
        self.recorded.iter().map(|row| row.iter().map(odds).collect()).collect()
    }
}

/// The probability that each recorded element is each live one.
pub fn probabilities(odds: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let width = odds.first().map_or(0, Vec::len);
    // For each pair, how likely the live element is to be left free by the other recorded ones.
    let mut free = vec![vec![1.0; width]; odds.len()];
    let open_odds = |free: &[Vec<f64>]| -> Vec<Vec<f64>> {
        odds.iter().zip(free).map(|(odds, free)| odds.iter().zip(free).map(|(a, b)| a * b).collect()).collect()
    };
    for _ in 0..ROUNDS {
        let claims_of = |(odds, open): (&Vec<f64>, Vec<f64>)| -> Vec<f64> {
            let total: f64 = open.iter().sum();
            odds.iter().zip(&open).map(|(odds, open)| odds / (1.0 + (total - open).max(0.0))).collect()
        };
        let claims: Vec<Vec<f64>> = odds.iter().zip(open_odds(&free)).map(claims_of).collect();
        for live in 0..width {
            let total: f64 = claims.iter().map(|row| row[live]).sum();
            for (free, claims) in free.iter_mut().zip(&claims) {
                free[live] = 1.0 / (1.0 + (total - claims[live]).max(0.0));
            }
        }
    }
    let shares = |open: Vec<f64>| {
        let total = 1.0 + open.iter().sum::<f64>();
        open.into_iter().map(|odds| odds / total).collect()
    };
    open_odds(&free).into_iter().map(shares).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_has_a_weight() {
        let named =
            include_str!("weights.txt").lines().filter_map(|line| Feature::parse(line.trim().split_once(' ')?.1));
        assert_eq!(named.collect::<Vec<_>>(), Feature::ALL);
    }

    #[test]
    fn an_element_that_a_neighbour_explains_is_not_the_lost_one() {
        assert!(probabilities(&[vec![50.0]])[0][0] > 0.9);
        assert!(probabilities(&[vec![50.0], vec![5000.0]])[0][0] < 0.1);
        // The neighbour has an element of its own.
        assert!(probabilities(&[vec![50.0, 1.0], vec![20.0, 5000.0]])[0][0] > 0.9);
    }
}
