use std::collections::BTreeSet;

use bisim::finite::{Bands, Error, Fan, Partition, TransitionSystem, neuron_suffixes};
use ctrnn_core::{Activation, Network};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn spell(bands: &Bands, points: impl Iterator<Item = f64>) -> String {
    let mut letters: Vec<_> = points.map(|y| bands.letter(y)).collect();
    letters.dedup();
    letters.into_iter().collect()
}

#[test]
fn one_band_gives_five_zones_that_are_a_bisimulation() {
    let band = |range| Bands::new([('a', range)], 'b').unwrap();
    let (neuron, output) = (Fan::neuron(&band(2.0..=4.0)), Fan::output(&band(0.7..=0.9)));
    // A curve never reaches its amplitude.
    assert_eq!([2.0, 2.1, 4.0, 4.1].map(|x| neuron.word(x, -9.0)), ["b", "ba", "ba", "bab"]);
    for (fan, ends) in [(neuron, [2.0, 4.0]), (output, [(7.0_f64 / 3.0).ln(), 9_f64.ln()])] {
        let zones = fan.zones();
        let words: Vec<_> = zones.iter().map(|zone| zone.word.as_str()).collect();
        assert_eq!(words, ["a", "ab", "b", "ba", "bab"]);
        let amplitude = zones[3].patches[0].amplitude;
        assert!((amplitude[0] - ends[0]).abs().max((amplitude[1] - ends[1]).abs()) < 1e-13);
        let system = TransitionSystem::of_words(&words).unwrap();
        assert!(system.transitions().eq([(1, "", 2), (3, "", 0), (4, "", 1)]));
        let letters = Partition::by(words.iter().map(|word| &word[..1]));
        assert_eq!(system.refine(&letters).unwrap().count(), 5);
    }
}

#[test]
fn the_zones_are_the_words_that_curves_spell() {
    let bands = [('c', -1.5..=-0.7), ('d', 0.2..=0.4), ('a', 0.6..=0.9), ('c', 1.2..=3.0)];
    let bands = Bands::new(bands, 'b').unwrap();
    let layer = |s: f64| 2.0 * logistic(0.5 * s) - logistic(-s);
    let fans: [(Fan, &dyn Fn(f64) -> f64); 3] = [
        (Fan::neuron(&bands), &|s| s),
        (Fan::output(&bands), &logistic),
        (Fan::layer(&bands, &[(0.5, 2.0), (-1.0, -1.0)]).unwrap(), &layer),
    ];
    for (fan, g) in fans {
        let (random, mut seen) = (&mut ChaCha8Rng::seed_from_u64(1), BTreeSet::new());
        for _ in 0..1500 {
            let (x, t) =
                (random.random_range(-2.5_f64..2.5).powi(3), random.random_range(-7.0..5.0));
            let shares = (0..=1500).map(|k| logistic(t) + logistic(-t) * f64::from(k) / 1500.0);
            let word = spell(&bands, shares.map(|share| g(x * share)));
            assert_eq!(fan.word(x, t), word, "{x}, {t}");
            let holds = |[lo, hi]: [f64; 2], value| lo <= value && value <= hi;
            let zone = fan.zones().into_iter().find(|zone| zone.word == word).unwrap();
            assert!(
                zone.patches
                    .iter()
                    .any(|p| holds(p.amplitude, x) && holds(p.level, x * logistic(t)))
            );
            seen.insert(word);
        }
        assert!(10 * seen.len() >= 8 * fan.zones().len(), "{seen:?}");
    }
    // The products add up to 1, yet this layer falls where its first neuron saturates.
    assert_eq!(Fan::layer(&bands, &[(4.0, 0.5), (1.0, -1.0)]), Err(Error::NotMonotone(1)));
}

#[test]
fn a_discrete_neuron_spells_the_word_of_its_stretch() {
    let bands = Bands::new([('a', -1.0..=0.5), ('c', 2.0..=3.0)], 'b').unwrap();
    for seed in 0..90 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let kind = [Activation::Logistic, Activation::Tanh, Activation::SaturatedLinear];
        let activation = kind[seed as usize % 3];
        let [weight, bias, drive] =
            [12.0, 2.0, 3.0].map(|reach| random.random_range(-reach..reach));
        let builder = Network::builder([[weight]]).bias([bias]).drive([drive]);
        let neuron = builder.activation(activation).build().unwrap();
        let step = [0.2, 0.7, 1.0, 1.4][random.random_range(0..4)];
        let found = neuron_suffixes(&neuron, &bands, -6.0..=6.0, step, 7).unwrap();
        let next = |&y: &f64| Some(y + step * neuron.derivative(&[y], &[]).unwrap()[0]);
        for _ in 0..200 {
            let start = random.random_range(-6.0..6.0);
            let steps = if found.for_all_time { 50 } else { 7 };
            let word = spell(&bands, std::iter::successors(Some(start), next).take(steps + 1));
            let stretch = found.stretches.iter().find(|s| s.starts.contains(&start)).unwrap();
            assert_eq!(stretch.word, word, "seed {seed}, from {start}");
        }
    }
}

#[test]
fn a_bistable_neuron_divides_at_its_unstable_equilibrium() {
    let neuron = Network::builder([[8.0]]).drive([-4.0]).build().unwrap();
    let bands = Bands::new([('l', -9.0..=-2.0), ('h', 2.0..=9.0)], 'm').unwrap();
    let found = neuron_suffixes(&neuron, &bands, -5.0..=5.0, 0.2, 100).unwrap();
    assert!(found.stretches.iter().map(|s| &s.word).eq(["l", "ml", "m", "mh", "h"]));
    assert!(found.stretches[2].starts.contains(&0.0) && *found.stretches[2].starts.end() < 1e-7);
    assert!(neuron_suffixes(&neuron, &bands, -5.0..=5.0, 2.0, 1).is_err());
    assert!(neuron_suffixes(&neuron, &bands, 0.0..=f64::NAN, 0.2, 1).is_err());
    assert_eq!(Bands::new([('a', 0.0..=1.0), ('c', 1.0..=2.0)], 'b'), Err(Error::Band(1)));
}
