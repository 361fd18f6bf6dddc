//! All the equilibria, with a proof that there are no others.
//!
//! Branch and bound ([`search`]) narrows and splits boxes of states until each is empty or holds
//! exactly one equilibrium ([`isolate`]). Floating point only ever proposes; whatever discards a
//! state or accepts an equilibrium is computed in outward-rounded intervals.

mod catalogue;
mod describe;
mod equations;
mod explore;
mod isolate;
mod linearise;
mod propagate;
mod search;
mod unique;

use catalogue::Catalogue;
use equations::Equations;
use ndarray::Array1;
use rand::rngs::ChaCha8Rng;
use search::Search;

use super::{Analysis, Deadline, Eigenvalue, Field, Signature, Stability};
use crate::Error;

/// A state at which the network stays.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Equilibrium {
    /// The state.
    pub state: Array1<f64>,
    /// The outputs there.
    pub output: Array1<f64>,
    /// The Jacobian's, by falling real part. Empty if the budget had no room for them.
    pub eigenvalues: Vec<Eigenvalue>,
    /// How many of the eigenvalues lie on each side of the imaginary axis, if that is known.
    pub signature: Option<Signature>,
    /// Whether nearby orbits return to it.
    pub stability: Stability,
    /// Whether it is proved to stand for exactly one equilibrium, within `radius` of `state`. If
    /// not, the equations hold at `state` as nearly as rounding can tell, and it may stand for two
    /// that are merging, or for a whole line.
    pub proved: bool,
    /// How far from `state` it may be, in any one coordinate; infinite if unknown. The
    /// coarsest coordinate sets it, so other equilibria may be as near.
    pub radius: f64,
}

impl Equilibrium {
    /// Whether it is known to be asymptotically stable.
    pub fn is_stable(&self) -> bool {
        self.stability == Stability::Stable
    }
}

/// The equilibria that were found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Equilibria {
    /// In the order of their states.
    pub equilibria: Vec<Equilibrium>,
    /// Whether it is proved that each of them exists, and that no other does.
    pub complete: bool,
    /// False if the budget cut the search short. If a finished list is not complete, the cause is a
    /// degenerate equilibrium or numbers too large to resolve, and more time would not help.
    pub finished: bool,
}

impl Equilibria {
    /// Those that are asymptotically stable.
    pub fn stable(&self) -> impl Iterator<Item = &Equilibrium> {
        self.equilibria.iter().filter(|equilibrium| equilibrium.is_stable())
    }

    /// The network's topological signature: how many equilibria it has of each kind, sinks first.
    /// Networks whose complete lists differ in it are not topologically equivalent.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::Analysis};
    ///
    /// let found = Analysis::new(&Network::builder([[8.0]]).bias([-4.0]).build()?).equilibria()?;
    /// let counts: Vec<_> = found.signature().iter().map(|(kind, n)| format!("{n} {kind}")).collect();
    /// assert_eq!(counts, ["2 sink", "1 source"]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn signature(&self) -> Vec<(Signature, usize)> {
        let mut counts = std::collections::BTreeMap::new();
        for signature in self.equilibria.iter().filter_map(|equilibrium| equilibrium.signature) {
            *counts.entry(signature).or_insert(0) += 1;
        }
        counts.into_iter().collect()
    }
}

impl Analysis<'_> {
    /// Every equilibrium, with its eigenvalues and stability, as far as the budget allows.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::Analysis};
    ///
    /// let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
    /// let found = Analysis::new(&oscillator).equilibria()?;
    /// assert!(found.complete && found.equilibria.len() == 1);
    /// assert!((found.equilibria[0].eigenvalues[0].re - 0.125).abs() < 1e-12);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn equilibria(&self) -> Result<Equilibria, Error> {
        let (field, deadline) = self.begin()?;
        Ok(find(&field, deadline, &mut self.random()))
    }
}

/// Above this size, branch and bound seldom reaches an equilibrium before other methods do.
const SMALL: usize = 16;
/// Above this size it ends only where the connections are weak or saturated, and then soon.
const HOPEFUL: usize = 64;

pub(super) fn find(field: &Field, deadline: Deadline, random: &mut ChaCha8Rng) -> Equilibria {
    let equations = Equations::new(field);
    let mut catalogue = Catalogue::new(&equations, deadline);
    let mut search = Search::new(&equations);
    let is_unique = unique::is_certain(&equations, deadline.share(0.25));

    let is_small = field.neurons() <= SMALL;
    if is_small {
        search.run(&mut catalogue, deadline.share(0.5), deadline);
    }
    // Depth-first search may never leave one corner, so look elsewhere before going on with it.
    if !search.is_finished() || !search.is_resolved() {
        let share = deadline.share(match field.neurons() {
            _ if is_small => 0.2,
            ..=HOPEFUL => 0.5,
            _ => 0.9,
        });
        explore::explore(&equations, &mut catalogue, is_unique, share, random);
        if !(is_unique && catalogue.has_proved()) {
            search.run(&mut catalogue, deadline, deadline);
        }
    }
    let is_exhausted = search.is_finished();
    let is_covered = is_exhausted && search.is_resolved() && catalogue.lists_every_doubt();
    let is_settled = is_covered && catalogue.is_certain();
    let mut equilibria = catalogue.into_equilibria(is_covered);
    let complete = match &mut equilibria[..] {
        // The one equilibrium that exists must be in the only region left, degenerate or not.
        [one] if is_unique && (one.proved || is_covered) => {
            one.proved = true;
            true
        }
        _ => is_settled,
    };
    Equilibria { equilibria, complete, finished: complete || is_exhausted }
}
