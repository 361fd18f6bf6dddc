//! The answers of `analyse`, for programs.

use ctrnn_core::analysis::{
    self, BifurcationKind, Cycles, Diagram, Eigenvalue, Fold, Lyapunov, Signature, Stability,
};
use ctrnn_core::ndarray::Array1;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Report;

#[derive(Serialize)]
pub struct Answers<'a> {
    #[serde(flatten)]
    found: Equilibria<'a>,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    surface: Option<Surface<'a>>,
}

/// Lists can be long, so their entries are made only as they are written.
#[derive(Serialize)]
struct Equilibria<'a> {
    #[serde(serialize_with = "equilibria")]
    equilibria: &'a [analysis::Equilibrium],
    complete: bool,
    finished: bool,
    signature: Vec<Value>,
}

#[derive(Serialize)]
struct Equilibrium {
    state: Vec<f64>,
    output: Vec<f64>,
    eigenvalues: Vec<[f64; 2]>,
    stable: bool,
    stability: &'static str,
    signature: Option<Value>,
    proved: bool,
    radius: f64,
}

#[derive(Serialize)]
struct Surface<'a> {
    parameters: Vec<String>,
    #[serde(serialize_with = "surface_points")]
    points: &'a [analysis::SurfacePoint],
    complete: bool,
    finished: bool,
}

#[derive(Serialize)]
struct SurfacePoint<'a> {
    values: &'a [f64],
    #[serde(flatten)]
    found: Equilibria<'a>,
}

impl<'a> Answers<'a> {
    pub fn of(report: &'a Report) -> Self {
        let one_neuron = report.one_neuron.map(|(neuron, weight)| {
            let folds: Vec<_> = neuron.folds(weight).into_iter().flatten().map(fold).collect();
            json!({"cusp": fold(neuron.cusp()), "folds": folds})
        });
        let others = [
            ("one_neuron", one_neuron),
            ("state_scale", report.state_scale.map(Value::from)),
            ("continuation", report.diagram.as_ref().map(diagram)),
            ("limit_cycles", report.cycles.as_ref().map(cycles)),
            ("lyapunov", report.lyapunov.as_ref().map(lyapunov)),
        ];
        Self {
            found: Equilibria::of(&report.found),
            others: others
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?)))
                .collect(),
            surface: report.surface.as_ref().map(|surface| Surface {
                parameters: surface
                    .sweeps
                    .iter()
                    .map(|sweep| sweep.parameter.to_string())
                    .collect(),
                points: &surface.points,
                complete: surface.complete,
                finished: surface.finished,
            }),
        }
    }
}

impl<'a> Equilibria<'a> {
    fn of(found: &'a analysis::Equilibria) -> Self {
        let counted = found.signature().into_iter().map(|(kind, count)| {
            let mut entry = signature(kind);
            entry["count"] = count.into();
            entry
        });
        let analysis::Equilibria { ref equilibria, complete, finished, .. } = *found;
        Self { equilibria, complete, finished, signature: counted.collect() }
    }
}

fn equilibria<S: Serializer>(list: &[analysis::Equilibrium], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(list.iter().map(|one| Equilibrium {
        state: one.state.to_vec(),
        output: one.output.to_vec(),
        eigenvalues: pairs(&one.eigenvalues),
        stable: one.is_stable(),
        stability: match one.stability {
            Stability::Stable => "stable",
            Stability::Unstable => "unstable",
            Stability::Undecided => "undecided",
        },
        signature: one.signature.map(signature),
        proved: one.proved,
        radius: one.radius,
    }))
}

fn surface_points<S: Serializer>(
    list: &[analysis::SurfacePoint],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(
        list.iter().map(|point| SurfacePoint {
            values: &point.values,
            found: Equilibria::of(&point.found),
        }),
    )
}

fn pairs(values: &[Eigenvalue]) -> Vec<[f64; 2]> {
    values.iter().map(|value| [value.re, value.im]).collect()
}

fn list(values: &Array1<f64>) -> Value {
    values.iter().copied().collect()
}

fn signature(Signature { stable, unstable, neutral }: Signature) -> Value {
    json!({"stable": stable, "unstable": unstable, "neutral": neutral})
}

fn fold(Fold { weight, drive, state, .. }: Fold) -> Value {
    json!({"weight": weight, "drive": drive, "state": state})
}

fn diagram(diagram: &Diagram) -> Value {
    let bifurcations = diagram.bifurcations.iter().map(|one| {
        let mut entry =
            json!({"kind": one.kind.to_string(), "value": one.value, "state": list(&one.state)});
        if let BifurcationKind::Hopf { period } = one.kind {
            entry["period"] = period.into();
        }
        entry
    });
    let branches = diagram.branches.iter().map(|branch| {
        let points = branch.points.iter().map(|point| {
            json!({"value": point.value, "state": list(&point.state), "stable": point.stability == Stability::Stable})
        });
        points.collect::<Value>()
    });
    json!({
        "parameter": diagram.parameter.to_string(),
        "bifurcations": bifurcations.collect::<Value>(),
        "branches": branches.collect::<Value>(),
        "finished": diagram.finished,
    })
}

fn cycles(found: &Cycles) -> Value {
    let cycles = found.cycles.iter().map(|cycle| {
        json!({
            "period": cycle.period,
            "state": cycle.states.row(0).to_vec(),
            "lowest": list(&cycle.lowest),
            "highest": list(&cycle.highest),
            "multipliers": pairs(&cycle.multipliers),
        })
    });
    json!({
        "cycles": cycles.collect::<Value>(),
        "starts": found.starts,
        "at_rest": found.at_rest,
        "unsettled": found.unsettled,
        "finished": found.finished,
    })
}

fn lyapunov(Lyapunov { exponents, errors, time, finished, .. }: &Lyapunov) -> Value {
    json!({"exponents": list(exponents), "errors": list(errors), "time": time, "finished": finished})
}
