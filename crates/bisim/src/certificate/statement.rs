//! A certificate's claim in words, so that no field changes it unseen.

use std::ops::RangeInclusive;

use ctrnn_core::{Network, counted};

use super::{Certificate, ChainClaim, PairClaim};
use crate::{ControllerMethod, Deployment, Observable, Question};

/// A longer list is cut short, and says so.
const LONGEST_LIST: usize = 12;

impl Certificate {
    /// What δ bounds, a sentence a line. It says nothing of whether the proof holds.
    ///
    /// ```
    /// # use bisim::{Certificate, Question};
    /// # let a = ctrnn_core::Network::new([[-1.0]])?;
    /// let question = Question::new(-1.0..=1.0).horizon(5.0);
    /// let certificate = Certificate::new(&a, &a, &question, &bisim::compare(&a, &a, &question)?);
    /// assert!(certificate.statement().contains("from time 0 to 5.0"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn statement(&self) -> String {
        match self {
            Self::Pair(claim) => of_pair(claim),
            Self::Chain(claim) => of_chain(claim),
        }
        .join("\n")
    }
}

fn of_pair(claim: &PairClaim) -> Vec<String> {
    let PairClaim { network_a: a, network_b: b, question, program, .. } = claim;
    let mut lines = vec![distance(question, [a, b]), sizes([a, b])];
    if let Some(program) = program {
        lines.push(format!(
            "B is an interpreter: after A's inputs, its own are held at the program {}.",
            list(program.iter().map(|value| format!("{value:?}")))
        ));
        lines.push(starts("A's neurons, and as many of B's,", question));
        lines.push("B's other neurons are hidden and start steady, not in those ranges.".into());
    } else {
        lines.push(starts("All neurons", question));
    }
    lines.extend(conditions(question, "inputs"));
    lines
}

fn of_chain(ChainClaim { links, .. }: &ChainClaim) -> Vec<String> {
    let mut lines = vec![format!(
        "A and B are chains of {}. Each link's observed outputs feed the first inputs of the next.",
        counted(links.len(), "link", "links")
    )];
    for (index, link) in links.iter().enumerate() {
        let (question, networks) = (&link.question, [&link.a, &link.b]);
        let role = if index + 1 == links.len() {
            distance(question, networks)
        } else {
            format!("It passes on the outputs of {}.", observed(question, networks))
        };
        let inputs = if index == 0 { "inputs" } else { "other inputs" };
        let own = [role, sizes(networks), starts("All neurons", question)];
        let own = own.into_iter().chain(conditions(question, inputs));
        lines.extend(own.map(|line| format!("Link {index}: {line}")));
    }
    lines
}

fn distance(question: &Question, networks: [&Network; 2]) -> String {
    let on = match question.on {
        Observable::States => "states",
        Observable::Outputs => "outputs",
    };
    let time = question.horizon.map_or("for all time".into(), |t| format!("from time 0 to {t:?}"));
    let neurons = observed(question, networks);
    format!("δ bounds the Euclidean distance between A's and B's {on} of {neurons}, {time}.")
}

fn observed(question: &Question, [a, b]: [&Network; 2]) -> String {
    match (question.observe.as_deref(), a.neurons().min(b.neurons())) {
        (None, 1) => "neuron 0".into(),
        (None, shared) => format!("neurons 0 to {}", shared - 1),
        (Some([only]), _) => format!("neuron {only}"),
        (Some(some), _) => format!("neurons {}", list(some.iter().map(usize::to_string))),
    }
}

fn sizes(networks: [&Network; 2]) -> String {
    let [a, b] = networks.map(|network| {
        let neurons = counted(network.neurons(), "neuron", "neurons");
        format!("{neurons} and {}", counted(network.inputs(), "input", "inputs"))
    });
    format!("A has {a}; B has {b}.")
}

fn starts(who: &str, question: &Question) -> String {
    let how = if question.independent {
        "each network picks its own start"
    } else {
        "those that both networks have start equal"
    };
    format!("{who} start anywhere in {}, and {how}.", ranges(&question.start))
}

fn conditions(question: &Question, inputs: &str) -> Vec<String> {
    // Every field is named, so that a new one cannot go unsaid.
    let Question {
        inputs: signal,
        weight_error,
        input_error,
        deployment,
        controllers,
        start: _,
        independent: _,
        observe: _,
        on: _,
        horizon: _,
        tolerance: _,
        budget: _,
        work_limit: _,
        method: _,
        seed: _,
    } = question;
    let mut lines = vec![if signal.is_empty() {
        format!("Any {inputs} are 0.")
    } else {
        format!("The {inputs} are any one signal within {}.", ranges(signal))
    }];
    if !input_error.is_empty() {
        let errors = list(input_error.iter().map(|error| format!("±{error:?}")));
        lines.push(format!("B's {inputs} may differ from A's by {errors}."));
    }
    if *weight_error != 0.0 {
        lines.push(format!("Each weight and input weight of B may be off by ±{weight_error:?}."));
    }
    if let Some(Deployment { step, precision }) = deployment {
        let names = [
            (ControllerMethod::Rk4, "the default controller (RK4, compensated summation)"),
            (ControllerMethod::Euler, "plain Euler"),
        ];
        let covered = names.into_iter().filter(|(method, _)| controllers.contains(method));
        lines.push(format!(
            "B takes steps of {step:?} in {} by {}, with the inputs held over each; δ holds after \
             each whole step.",
            format!("{precision:?}").to_lowercase(),
            covered.map(|(_, name)| name).collect::<Vec<_>>().join(" or by ")
        ));
    }
    lines
}

fn ranges(ranges: &[RangeInclusive<f64>]) -> String {
    list(ranges.iter().map(|range| format!("{:?}:{:?}", range.start(), range.end())))
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let shown = items.take(LONGEST_LIST).collect::<Vec<_>>().join(",");
    if count > LONGEST_LIST { format!("{shown},… ({count} in all)") } else { shown }
}
