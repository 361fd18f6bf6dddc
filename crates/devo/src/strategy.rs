//! The running state of whichever method was chosen.

use serde::{Deserialize, Serialize};

use crate::differential::{Classic, Shade};
use crate::hybrid::Hybrid;
use crate::random::Random;
use crate::score::Score;
use crate::settings::Settings;
use crate::space::Space;
use crate::{Error, Method, Stop};

/// What every method is told about the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub budget: u64,
    pub batch: usize,
    pub noisy: bool,
    /// The free coordinates of the starting members.
    pub start: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Strategy {
    /// Every coordinate is fixed.
    Point,
    Classic(Classic),
    Shade(Shade),
    Hybrid(Box<Hybrid>),
}

impl Strategy {
    pub fn new(settings: &Settings, space: &Space) -> Result<Self, Error> {
        if space.size() == 0 {
            return Ok(Self::Point);
        }
        let start: Vec<_> = settings.start.iter().flatten().copied().collect();
        let (budget, batch, noisy) = (settings.budget(), settings.batch(), settings.noisy);
        let plan = Plan { budget, batch, noisy, start: space.reduce(&start) };
        Ok(match settings.method {
            Method::De(de) => Self::Classic(Classic::new(de, &plan, space)?),
            Method::Lshade(lshade) => Self::Shade(Shade::published(lshade, &plan, space)?),
            Method::Hybrid => Self::Hybrid(Box::new(Hybrid::new(plan))),
        })
    }

    /// Whether it can go on from a checkpoint, where it is `due` to be told that many scores, or none.
    pub fn fits(&self, fresh: &Self, space: &Space, due: usize) -> bool {
        match (self, fresh) {
            (Self::Point, Self::Point) => due <= 1,
            (Self::Classic(classic), Self::Classic(fresh)) => classic.fits(fresh, space, due),
            (Self::Shade(shade), Self::Shade(fresh)) => shade.fits(fresh.batch, space, due),
            (Self::Hybrid(hybrid), Self::Hybrid(fresh)) => hybrid.fits(fresh, space, due),
            _ => false,
        }
    }

    /// Writes the next candidates at the start of `batch`, and returns their number.
    #[inline]
    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        match self {
            Self::Point => 1,
            Self::Classic(classic) => classic.ask(space, random, batch),
            Self::Shade(shade) => shade.ask(space, random, batch),
            Self::Hybrid(hybrid) => hybrid.ask(space, random, batch),
        }
    }

    /// Learns from the whole of the last batch, and says if the method can go no further.
    #[inline]
    pub fn tell(
        &mut self,
        space: &Space,
        random: &mut Random,
        batch: &[f64],
        scores: &[Score],
    ) -> Option<Stop> {
        let collapsed = match self {
            Self::Point => true,
            Self::Classic(classic) => classic.tell(space, batch, scores),
            Self::Shade(shade) => shade.tell(space, random, batch, scores),
            Self::Hybrid(hybrid) => {
                hybrid.tell(space, random, batch, scores);
                false
            }
        };
        collapsed.then_some(Stop::Collapsed)
    }
}
