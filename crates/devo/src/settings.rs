//! Everything that decides a run: checked once, and recorded in checkpoints.

use ndarray::Array2;

use crate::error::require;
use crate::space::FARTHEST;
use crate::{Error, Method};

/// The most numbers that a population may hold: 1 GiB.
pub(crate) const MOST_NUMBERS: usize = 1 << 27;

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub ranges: Vec<(f64, f64)>,
    pub limits: Option<Vec<(f64, f64)>>,
    pub method: Method,
    pub evaluations: Option<u64>,
    pub seed: u64,
    pub batch: Option<usize>,
    pub start: Option<Array2<f64>>,
    pub target: Option<f64>,
    pub patience: Option<u64>,
    pub noisy: bool,
    pub constraints: usize,
    pub fingerprint: Vec<(String, String)>,
}

impl Settings {
    pub fn budget(&self) -> u64 {
        self.evaluations.unwrap_or(10_000 * self.ranges.len() as u64)
    }

    pub fn batch(&self) -> usize {
        self.batch.unwrap_or(1)
    }

    /// The hard limits, all finite. A range of one value fixes its coordinate.
    pub fn limits(&self) -> Vec<(f64, f64)> {
        let limit = |(&range, &(low, high)): (&(f64, f64), &(f64, f64))| {
            if range.0 == range.1 { range } else { (low.max(-FARTHEST), high.min(FARTHEST)) }
        };
        self.ranges.iter().zip(self.limits.as_ref().unwrap_or(&self.ranges)).map(limit).collect()
    }

    pub fn check(&self) -> Result<(), Error> {
        let size = self.ranges.len();
        require((1..=1 << 20).contains(&size), "the number of coordinates", size, "1 to 1048576")?;
        let limits = self.limits.as_ref().unwrap_or(&self.ranges);
        require(limits.len() == size, "the number of limits", limits.len(), size)?;
        for (coordinate, (&(low, high), limit)) in self.ranges.iter().zip(limits).enumerate() {
            let expected = if !(low.abs() <= FARTHEST && high.abs() <= FARTHEST) {
                "be finite and within ±1e150; to search without bounds, give a likely range and `unbounded`"
            } else if low > high {
                "have its low end first"
            } else if !(limit.0 <= low && high <= limit.1) {
                "lie within its limits"
            } else {
                continue;
            };
            return Err(Error::Bounds { coordinate, low, high, expected });
        }
        require(self.budget() > 0, "the number of evaluations", 0, "at least 1")?;
        let most = (MOST_NUMBERS / size / 4).min(1 << 16);
        let batch = self.batch();
        require((1..=most).contains(&batch), "the batch", batch, format_args!("1 to {most}"))?;
        require(!self.target.is_some_and(f64::is_nan), "the target", "NaN", "a number")?;
        let lucky = self.noisy && self.target.is_some();
        require(
            !lucky,
            "a noisy search's target",
            "set",
            "left out: one lucky draw would reach it",
        )?;
        require(self.patience != Some(0), "the patience", 0, "at least 1")?;
        self.start.as_ref().map_or(Ok(()), |start| self.check_start(start))
    }

    fn check_start(&self, start: &Array2<f64>) -> Result<(), Error> {
        let (size, limits) = (start.ncols(), self.limits());
        require(size == limits.len(), "the length of a starting member", size, limits.len())?;
        for ((member, coordinate), &value) in start.indexed_iter() {
            let (low, high) = limits[coordinate];
            if !(low..=high).contains(&value) {
                return Err(Error::Start { member, coordinate, value, low, high });
            }
        }
        Ok(())
    }

    /// Each setting by name, to compare with a checkpoint's.
    pub fn describe(&self) -> Vec<(String, String)> {
        let optional = |value: Option<String>| value.unwrap_or("left out".into());
        let start = self.start.as_ref().map(|start| {
            let digest = crate::checkpoint::digest(start.iter().flat_map(|x| x.to_le_bytes()));
            format!("{} members with the digest {digest:016x}", start.nrows())
        });
        let own = [
            ("number of coordinates", self.ranges.len().to_string()),
            ("method", format!("{:?}", self.method)),
            ("number of evaluations", self.budget().to_string()),
            ("seed", self.seed.to_string()),
            ("batch", self.batch().to_string()),
            ("starting population", optional(start)),
            ("target", optional(self.target.map(|target| format!("{target:?}")))),
            ("patience", optional(self.patience.map(|patience| patience.to_string()))),
            ("cost", if self.noisy { "noisy" } else { "repeatable" }.into()),
            ("number of constraints", self.constraints.to_string()),
        ];
        let bounds =
            self.ranges.iter().zip(self.limits()).enumerate().map(|(j, (range, limit))| {
                let within =
                    if *range == limit { String::new() } else { format!(" within {limit:?}") };
                (format!("range of coordinate {j}"), format!("{range:?}{within}"))
            });
        let own = own.into_iter().map(|(name, value)| (name.to_owned(), value));
        self.fingerprint.iter().cloned().chain(own).chain(bounds).collect()
    }
}
