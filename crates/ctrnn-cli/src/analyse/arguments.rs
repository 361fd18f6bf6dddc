//! The kinds of value that only `analyse` takes.

use ctrnn_core::Activation;
use ctrnn_core::analysis::Sweep;

use crate::arguments::{number, range};

const DEFAULT_POINTS: usize = 41;

/// `PARAMETER=LO:HI`
pub fn range_of(text: &str) -> Result<Sweep, String> {
    let (name, ends) =
        text.split_once('=').ok_or("it is written PARAMETER=LO:HI, as in bias[0]=-5:5")?;
    let parameter = name.parse().map_err(|error: ctrnn_core::Error| error.to_string())?;
    Ok(Sweep::new(parameter, range(ends)?, DEFAULT_POINTS))
}

/// `PARAMETER=LO:HI[:POINTS]`
pub fn sweep(text: &str) -> Result<Sweep, String> {
    match text.rsplit_once(':').filter(|(rest, _)| rest.contains(':')) {
        None => range_of(text),
        Some((rest, points)) => {
            let Sweep { parameter, range, .. } = range_of(rest)?;
            Ok(Sweep::new(parameter, range, whole(points)?))
        }
    }
}

/// `INTO:FROM`
pub fn connection(text: &str) -> Result<(usize, usize), String> {
    let (into, from) = text.split_once(':').ok_or("a connection is written INTO:FROM")?;
    Ok((whole(into)?, whole(from)?))
}

pub fn activation(text: &str) -> Result<Activation, String> {
    let named = [Activation::Logistic, Activation::Tanh, Activation::SaturatedLinear];
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[a, b, c]) => Ok(Activation::Sigmoid { a, b, c }),
        _ => named
            .into_iter()
            .find(|activation| activation.to_string() == text)
            .ok_or("it is logistic, tanh, or a,b,c for a/(1 + exp(-cx)) + b".to_owned()),
    }
}

fn whole(text: &str) -> Result<usize, String> {
    text.trim().parse().map_err(|_| format!("{text:?} is not a whole number"))
}
