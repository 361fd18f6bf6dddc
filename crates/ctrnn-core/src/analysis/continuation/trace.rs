//! Following every branch once.

use ndarray::Array1;

use super::locate::{self, Mark};
use super::varied::Varied;
use super::{Bifurcation, BifurcationKind, Branch, BranchPoint, Diagram};
use crate::analysis::Equilibria;
use crate::analysis::path::{Path, Station};

const LONGEST_STEP: f64 = 0.05;
/// Steps shrink to this as an eigenvalue nears the axis, so that it cannot cross and return unseen.
const WARY_STEP: f64 = 5e-4;
/// A branch this long is going round a loop that was not recognised.
const MOST_POINTS: usize = 200_000;

/// The equilibria at one value of the parameter.
pub(super) struct Section {
    value: f64,
    /// Each state followed by the value, and whether a branch has been through it.
    starts: Vec<(Array1<f64>, bool)>,
}

impl Section {
    pub fn new(value: f64, found: Equilibria) -> Self {
        // No branch has a single direction at a degenerate equilibrium or a corner.
        let regular = found.equilibria.into_iter().filter(|one| one.proved);
        let starts = regular.map(|one| (one.state.into_iter().chain([value]).collect(), false));
        Self { value, starts: starts.collect() }
    }

    /// Notes that a branch passes here, and tells whether one already had.
    fn visit(&mut self, station: &Station) -> bool {
        let is_here = |start: &Array1<f64>| {
            let mut gaps = start.iter().zip(&station.point).zip(&station.scales);
            gaps.all(|((a, b), scale)| (a - b).abs() < 1e-6 * scale)
        };
        match self.starts.iter_mut().find(|(start, _)| is_here(start)) {
            Some((_, is_visited)) => std::mem::replace(is_visited, true),
            None => {
                self.starts.push((station.point.clone(), true));
                false
            }
        }
    }
}

pub(super) struct Tracer<'a> {
    varied: &'a Varied,
    path: Path<'a>,
    sections: Vec<Section>,
    diagram: Diagram,
}

#[derive(PartialEq)]
enum End {
    LeftRange,
    MetItself,
}

impl<'a> Tracer<'a> {
    pub fn new(varied: &'a Varied, path: Path<'a>, sections: Vec<Section>) -> Self {
        let (parameter, branches, bifurcations) = (varied.parameter, Vec::new(), Vec::new());
        Self {
            varied,
            path,
            sections,
            diagram: Diagram { parameter, branches, bifurcations, finished: true },
        }
    }

    pub fn trace_all(mut self) -> Diagram {
        for section in 0..self.sections.len() {
            for index in 0..self.sections[section].starts.len() {
                let (start, is_visited) = &mut self.sections[section].starts[index];
                if !std::mem::replace(is_visited, true) {
                    let start = start.clone();
                    self.trace_branch(start);
                }
            }
        }
        self.diagram.finished &= !self.diagram.branches.is_empty();
        self.diagram.bifurcations.sort_by(|a, b| a.value.total_cmp(&b.value));
        self.diagram
    }

    fn trace_branch(&mut self, start: Array1<f64>) {
        let (mut points, value) = (Vec::new(), start[start.len() - 1]);
        for (sign, edge) in [(-1.0, self.varied.low), (1.0, self.varied.high)] {
            if value != edge {
                points.reverse();
                points.pop();
                let end = self.follow(start.clone(), sign, &mut points);
                self.diagram.finished &= end.is_some();
                if end == Some(End::MetItself) {
                    break;
                }
            }
        }
        if points.len() > 1 {
            self.diagram.branches.push(Branch { points });
        }
    }

    fn follow(
        &mut self,
        start: Array1<f64>,
        sign: f64,
        points: &mut Vec<BranchPoint>,
    ) -> Option<End> {
        let mut here = self.mark(self.path.start(start, sign)?)?;
        points.push(here.to_point());
        let mut length = WARY_STEP;
        while points.len() < MOST_POINTS {
            let next = self.mark(self.path.step(&here.station, &mut length)?)?;
            let [margin, next_margin] =
                [&here, &next].map(|mark| mark.spectrum.critical().re.abs());
            let closing = margin - next_margin;
            let to_axis =
                if closing > 0.0 { length * next_margin / closing } else { f64::INFINITY };
            length = (1.6 * length).min((0.7 * to_axis).clamp(WARY_STEP, LONGEST_STEP));

            // Between folds the parameter runs one way, so each piece meets a section at most once.
            let stops = locate::bifurcations(self.varied, &self.path, &here, &next);
            for (kind, stop) in
                stops.into_iter().map(|(kind, at)| (Some(kind), at)).chain([(None, next)])
            {
                if let Some((end, last)) = self.cross_sections(&here.station, &stop.station) {
                    points
                        .extend(last.and_then(|last| self.mark(last)).map(|last| last.to_point()));
                    return Some(end);
                }
                points.push(stop.to_point());
                kind.into_iter().for_each(|kind| self.record(kind, &stop));
                here = stop;
            }
        }
        None
    }

    fn mark(&self, station: Station) -> Option<Mark> {
        Mark::new(self.varied, &self.path, station)
    }

    /// Visits the sections that a step crosses. If the branch ends at one, says how and where.
    fn cross_sections(&mut self, from: &Station, to: &Station) -> Option<(End, Option<Station>)> {
        let (first, last) = (from.value(), to.value());
        let (low, high) = (self.varied.low, self.varied.high);
        for section in &mut self.sections {
            let value = section.value;
            if first < value && value <= last || last <= value && value < first {
                let landed = self.path.land(from, to, value);
                let was_visited = landed.as_ref().is_some_and(|landed| section.visit(landed));
                if value == low || value == high {
                    return Some((End::LeftRange, landed));
                } else if was_visited {
                    return Some((End::MetItself, landed));
                }
            }
        }
        (last < low || last > high).then_some((End::LeftRange, None))
    }

    /// Branches that cross both report it, so it may be known already.
    fn record(&mut self, kind: BifurcationKind, at: &Mark) {
        let BranchPoint { value, state, .. } = at.to_point();
        let is_known = self.diagram.bifurcations.iter().any(|known| {
            let point = known.state.iter().copied().chain([known.value]).collect();
            let reach =
                if [kind, known.kind].contains(&BifurcationKind::Crossing) { 1e-3 } else { 1e-8 };
            at.station.distance(&point) < reach
        });
        if !is_known {
            self.diagram.bifurcations.push(Bifurcation { kind, value, state });
        }
    }
}
