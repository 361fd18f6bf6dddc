//! The methods, and their settings.

use serde::{Deserialize, Serialize};

/// How to search. [`De`] and [`Lshade`] convert into it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// Shares the budget among restarting runs of L-SHADE and CMA-ES, and favours the most successful.
    #[default]
    Hybrid,
    /// Classic differential evolution.
    De(De),
    /// One run of L-SHADE.
    Lshade(Lshade),
}

/// Classic differential evolution. The default is DE/rand/1/bin with F = 0.5 and CR = 0.9.
///
/// ```
/// use devo::{De, Search, Update};
///
/// let method = De { update: Update::Generational, ..De::thesis(2) };
/// let search = Search::new([(-100.0, 100.0); 2]).unbounded().method(method);
/// assert!(search.minimise(|x| (x[0] - 150.0).hypot(x[1]))?.cost < 1e-9);
/// # Ok::<(), devo::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct De {
    /// The number of members. By default 10 for each coordinate, within 20 to 200.
    pub population: Option<usize>,
    /// How a mutant is made.
    pub mutation: Mutation,
    /// F, the weight of the differences, above 0 and at most 2.
    pub weight: f64,
    /// How a mutant is mixed with the member that it challenges.
    pub crossover: Crossover,
    /// CR, from 0 to 1. A trial takes one of the mutant's coordinates even at 0.
    pub crossover_rate: f64,
    /// When a better trial takes its member's place.
    pub update: Update,
    /// Whether a trial also replaces a member of equal cost, which lets a population cross plateaus.
    pub accept_ties: bool,
    /// How the first population is drawn.
    pub sampling: Sampling,
    /// Stops once the members differ by at most this share of each coordinate's range. 0 by default.
    pub tolerance: f64,
}

impl Default for De {
    fn default() -> Self {
        Self {
            population: None,
            mutation: Mutation::Rand(1),
            weight: 0.5,
            crossover: Crossover::Binomial,
            crossover_rate: 0.9,
            update: Update::Generational,
            accept_ties: true,
            sampling: Sampling::LatinHypercube,
            tolerance: 0.0,
        }
    }
}

impl De {
    /// DE/best/v/bin as in Algorithm 6.1 of Donnarumma's thesis, with the settings that learn the cusp:
    /// 30 members drawn uniformly, F = 0.5, CR = 0.8, and replacement at once by strictly better trials.
    pub fn thesis(v: usize) -> Self {
        Self {
            population: Some(30),
            mutation: Mutation::Best(v),
            crossover_rate: 0.8,
            update: Update::Immediate,
            accept_ties: false,
            sampling: Sampling::Uniform,
            ..Self::default()
        }
    }
}

/// How a mutant is made. The donors differ from each other and from the challenged member.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mutation {
    /// A random member, plus F times this many differences, 1 to 8.
    Rand(usize),
    /// The best member, plus F times this many differences. With [`Update::Immediate`] the donors
    /// differ from the best member too.
    Best(usize),
    /// The member, moved by F towards one of this share of the best, plus F times one difference.
    CurrentToPbest(f64),
}

/// Which coordinates a trial takes from the mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Crossover {
    /// One at random, and each other with probability CR.
    Binomial,
    /// A cyclic stretch from a random start, which goes on with probability CR.
    Exponential,
}

/// When a better trial takes its member's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Update {
    /// Before the next trial is made. Trials are evaluated together only if none could depend on
    /// another: a few at a time, or one with [`Mutation::Best`].
    Immediate,
    /// After a whole generation, which is evaluated together.
    Generational,
}

/// How a first population is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampling {
    /// Each coordinate's range is cut into as many strata as members, with one member in each.
    #[default]
    LatinHypercube,
    /// Independently and uniformly.
    Uniform,
}

/// Tanabe and Fukunaga's L-SHADE: differential evolution that learns F and CR from its successes,
/// with a population that shrinks to 4 as the budget is spent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lshade {
    /// The first number of members. By default 18 for each coordinate, or fewer on a small budget.
    pub population: Option<usize>,
    /// How the first population is drawn.
    pub sampling: Sampling,
    /// As [`De::tolerance`].
    pub tolerance: f64,
}

impl From<De> for Method {
    fn from(settings: De) -> Self {
        Self::De(settings)
    }
}

impl From<Lshade> for Method {
    fn from(settings: Lshade) -> Self {
        Self::Lshade(settings)
    }
}
