//! Sorting parameters that are tied together into genes.

use std::collections::BTreeMap;

use ctrnn_core::{Error, Network, Parameter};

use super::Symmetry;
use super::genome::Source;

type Range = (f64, f64);
/// The parameter that each is named after, and its range.
type Genes = Vec<(Parameter, Range)>;

pub(super) struct Ties<'a> {
    template: &'a Network,
    ranges: BTreeMap<Parameter, Range>,
    /// Every parameter that has a range or a tie, with those that it equals, up to a sign.
    links: BTreeMap<Parameter, Vec<(Parameter, f64)>>,
}

impl<'a> Ties<'a> {
    pub fn new(template: &'a Network, ranges: BTreeMap<Parameter, Range>) -> Result<Self, Error> {
        for (parameter, &(low, high)) in &ranges {
            parameter.check_value(template, low)?;
            parameter.check_value(template, high)?;
            parameter.place().require(high, low <= high, "at least the low end of its range")?;
        }
        let links = ranges.keys().map(|&parameter| (parameter, Vec::new())).collect();
        Ok(Self { template, ranges, links })
    }

    pub fn add(&mut self, first: Parameter, second: Parameter, sign: f64) -> Result<(), Error> {
        for (from, to) in [(first, second), (second, first)] {
            from.check_value(self.template, 1.0)?;
            self.links.entry(from).or_default().push((to, sign));
        }
        Ok(())
    }

    /// Ties each parameter to its images, and those to theirs. The symmetries have been checked.
    pub fn close_under(&mut self, symmetries: &[Symmetry]) -> Result<(), Error> {
        let mut waiting: Vec<_> = self.links.keys().copied().collect();
        while let Some(parameter) = waiting.pop() {
            for (image, sign) in symmetries.iter().map(|symmetry| symmetry.image(parameter)) {
                if !self.links.contains_key(&image) {
                    waiting.push(image);
                }
                self.add(parameter, image, sign)?;
            }
        }
        Ok(())
    }

    /// The genes, and where each parameter gets its value.
    pub fn resolve(
        &self,
        has_logarithmic_tau: bool,
    ) -> Result<(Genes, BTreeMap<Parameter, Source>), Error> {
        let (mut genes, mut sources) = (Vec::new(), BTreeMap::new());
        for &name in self.links.keys() {
            if sources.contains_key(&name) {
                continue;
            }
            let (signs, (low, high)) = self.class(name)?;
            let is_logarithm = has_logarithmic_tau
                && signs.keys().all(|parameter| matches!(parameter, Parameter::Tau(_)));
            for (&parameter, &sign) in &signs {
                parameter.check_value(self.template, sign * low)?;
                parameter.check_value(self.template, sign * high)?;
                let source = match (low == high, is_logarithm) {
                    (true, _) => Source::Fixed(sign * low),
                    (false, true) => Source::Logarithm(genes.len()),
                    (false, false) => Source::Gene(genes.len(), sign),
                };
                sources.insert(parameter, source);
            }
            if low < high {
                genes.push((
                    name,
                    if is_logarithm { (libm::log(low), libm::log(high)) } else { (low, high) },
                ));
            }
        }
        Ok((genes, sources))
    }

    /// All that are tied to `name` with their signs, and the range that they leave it.
    fn class(&self, name: Parameter) -> Result<(BTreeMap<Parameter, f64>, Range), Error> {
        let (mut signs, mut waiting) = (BTreeMap::from([(name, 1.0)]), vec![(name, 1.0)]);
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut is_own_negative = false;
        while let Some((parameter, sign)) = waiting.pop() {
            if let Some(&(own_low, own_high)) = self.ranges.get(&parameter) {
                let ends = [sign * own_low, sign * own_high];
                (low, high) = (low.max(ends[0].min(ends[1])), high.min(ends[0].max(ends[1])));
                let requirement = "within the ranges of the parameters that it is tied to";
                parameter.place().require(own_low, low <= high, requirement)?;
            }
            for &(other, relative) in &self.links[&parameter] {
                match signs.get(&other) {
                    Some(&known) => is_own_negative |= known != sign * relative,
                    None => {
                        signs.insert(other, sign * relative);
                        waiting.push((other, sign * relative));
                    }
                }
            }
        }
        if is_own_negative {
            name.place().require(
                low,
                low <= 0.0 && 0.0 <= high,
                "0, as it is tied to minus itself",
            )?;
            (low, high) = (0.0, 0.0);
        }
        if low == f64::NEG_INFINITY {
            return Err(Error::Setting("of parameters that are tied, one must be varied or fixed"));
        }
        Ok((signs, (low, high)))
    }
}
