//! Pinning down and naming what changes between two points of a branch.

use std::f64::consts::TAU;

use super::varied::Varied;
use super::{BifurcationKind, BranchPoint};
use crate::Activation;
use crate::analysis::path::{Path, Station};
use crate::analysis::stability::Spectrum;

/// Changes closer together than this count as one, and are named by what lies on either side.
const RESOLUTION: f64 = 1e-4;

/// A point of a branch, with its eigenvalues.
#[derive(Clone)]
pub(super) struct Mark {
    pub station: Station,
    pub spectrum: Spectrum,
}

impl Mark {
    pub fn new(varied: &Varied, path: &Path<'_>, station: Station) -> Option<Self> {
        path.deadline.affords(Spectrum::COST, station.state().len()).then_some(())?;
        Some(Self {
            spectrum: Spectrum::at(&varied.at(station.value()), station.state())?,
            station,
        })
    }

    pub fn to_point(&self) -> BranchPoint {
        let (signature, state) = (self.spectrum.signature(), self.station.state().to_vec().into());
        BranchPoint {
            value: self.station.value(),
            state,
            signature,
            stability: signature.stability(),
        }
    }

    /// What stays the same between bifurcations: the unstable eigenvalues, and the direction.
    fn label(&self) -> (usize, bool) {
        (self.spectrum.signature().unstable, self.station.heading() > 1e-14)
    }
}

/// The bifurcations from `from` to `to`, in order.
pub(super) fn bifurcations(
    varied: &Varied,
    path: &Path<'_>,
    from: &Mark,
    to: &Mark,
) -> Vec<(BifurcationKind, Mark)> {
    let bisect = |[mut before, mut after]: [Mark; 2], narrowest: f64| {
        // Counted down, since rounding may keep the points themselves from coming closer.
        let mut width = before.station.distance(&after.station.point);
        while width > narrowest
            && let Some(middle) = path.between(&before.station, &after.station)
            && let Some(middle) = Mark::new(varied, path, middle)
        {
            let side = if middle.label() == before.label() { &mut before } else { &mut after };
            (*side, width) = (middle, 0.5 * width);
        }
        [before, after]
    };
    let (mut found, mut from) = (Vec::new(), from.clone());
    while from.label() != to.label() {
        let sides = bisect([from, to.clone()], RESOLUTION);
        let [at, _] = bisect(sides.clone(), 1e-13);
        found.push((name(varied, &sides, &at), at));
        [_, from] = sides;
    }
    found
}

fn name(varied: &Varied, [before, after]: &[Mark; 2], at: &Mark) -> BifurcationKind {
    let ((unstable, heading), (new_unstable, new_heading)) = (before.label(), after.label());
    let pieces = |mark: &Mark| {
        let (network, state) = (varied.at(mark.station.value()).network, mark.station.state());
        state
            .iter()
            .enumerate()
            .map(|(j, &y)| network.output_slope(j, y) == 0.0)
            .collect::<Vec<_>>()
    };
    let is_ramp = varied.field.network.activation == Activation::SaturatedLinear;
    let critical = at.spectrum.critical();
    if heading != new_heading && unstable != new_unstable {
        BifurcationKind::Fold
    } else if is_ramp && pieces(before) != pieces(after) {
        BifurcationKind::Corner
    } else if heading == new_heading
        && critical.im.abs() > (1e3 * critical.re.abs()).max(1e-7 / varied.field.slowest())
    {
        BifurcationKind::Hopf { period: TAU / critical.im.abs() }
    } else {
        BifurcationKind::Crossing
    }
}
