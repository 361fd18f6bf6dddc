//! The dense format: N, then N time constants, N biases, N gains and N×N weights, row = from.

use super::{ExtraNumbers, Line};
use crate::files::{Cause, FileError, NetworkFile};
use crate::{Network, Weights, counted};

pub(super) fn parse(
    lines: &[Line<'_>],
    first_line: &Line<'_>,
    neurons: usize,
    meaning: ExtraNumbers,
) -> Result<NetworkFile, FileError> {
    let mut numbers = Vec::new();
    for line in lines {
        numbers.extend(line.parse_numbers()?);
    }
    let numbers = &numbers[1..];
    check_number_count(first_line, neurons, numbers.len())?;

    let get_vector = |index: usize| numbers[index * neurons..][..neurons].iter().copied();
    let (transposed, extra_numbers) = numbers[3 * neurons..].split_at(neurons * neurons);
    let weights =
        (0..neurons).flat_map(|into| transposed[into..].iter().step_by(neurons)).copied().collect();
    let network = Network::builder(Weights::dense(neurons, neurons, weights))
        .tau(get_vector(0))
        .bias(get_vector(1))
        .gain(get_vector(2))
        .build()?;
    check_extra_numbers(extra_numbers, neurons, meaning)?;
    Ok(NetworkFile { extra_numbers: extra_numbers.to_vec(), ..network.into() })
}

fn check_number_count(
    first_line: &Line<'_>,
    neurons: usize,
    found: usize,
) -> Result<(), FileError> {
    let (expected, found) = (neurons as u64 * (neurons as u64 + 3), found as u64);
    let neuron_count = counted(neurons, "neuron", "neurons");
    let sparse_hint = if first_line.count_words() == 3 {
        "; in the sparse dialect, three lines of N numbers each follow the first line"
    } else {
        ""
    };
    if found < expected {
        Err(FileError::syntax(format!(
            "the file ends early: the time constants, biases, gains and weights of {neuron_count} \
             are {expected} numbers, and it has {found}{sparse_hint}"
        )))
    } else if found > expected && first_line.count_words() > 1 {
        Err(first_line.make_error(format!(
            "the first number may not be a neuron count: it shares its line, and {neuron_count} \
             would leave {} of the {found} numbers after it unused; write the neuron count alone \
             on the first line{sparse_hint}",
            found - expected
        )))
    } else {
        Ok(())
    }
}

/// Variants of Beer's class append an N×N matrix of gap junction weights. Its diagonal has no
/// effect, since neuron i receives the sum of Gᵢⱼ·(yⱼ − yᵢ).
fn check_extra_numbers(
    extra_numbers: &[f64],
    neurons: usize,
    meaning: ExtraNumbers,
) -> Result<(), Cause> {
    let is_coupling = |(index, &value): (usize, &f64)| index % (neurons + 1) != 0 && value != 0.0;
    let is_matrix = extra_numbers.len() == neurons * neurons;
    let has_coupling = is_matrix && extra_numbers.iter().enumerate().any(is_coupling);
    match meaning {
        ExtraNumbers::Unspecified if has_coupling => Err(Cause::AmbiguousExtraNumbers { neurons }),
        ExtraNumbers::GapJunctions if has_coupling => {
            Err(Cause::Unsupported("gap junctions".to_owned()))
        }
        ExtraNumbers::GapJunctions if !is_matrix && !extra_numbers.is_empty() => {
            Err(Cause::Syntax(format!(
                "gap junctions need {neurons}×{neurons} numbers after the weights, but the file \
                 has {}",
                extra_numbers.len()
            )))
        }
        _ => Ok(()),
    }
}
