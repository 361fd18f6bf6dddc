//! Turns a model into a well-scaled one with independent rows and no free variables, and turns
//! that model's points back.

mod dependent;
mod dual;
mod elimination;
mod gauss;
mod row;
mod scalars;
mod scaling;
mod thinning;
mod units;

use self::dual::Dual;
use self::elimination::Elimination;
use self::scalars::{Compaction, SplitPairs};
use self::scaling::Scaling;
use self::thinning::Thinning;
pub(super) use self::units::Balancing;
use super::Error;
use super::budget::Budget;
use super::model::{Claim, Model, Point};

/// A combination of rows, a right side or a cost that is this small beside its peers is zero.
const NEGLIGIBLE: f64 = 1e-10;

/// A change of the model, with what it takes to carry a point back across it.
enum Step {
    Scaling(Scaling),
    SplitPairs(SplitPairs),
    Dual(Dual),
    Thinning(Thinning),
    Elimination(Elimination),
    Compaction(Compaction),
    Selection { kept: Vec<usize>, rows_before: usize },
}

pub(super) struct Presolved {
    pub model: Model,
    /// But for its sign, the original objective is `objective_unit` · (this model's + `objective_offset`).
    pub objective_unit: f64,
    pub objective_offset: f64,
    /// Whether the units of the variables were changed.
    pub is_balanced: bool,
    /// Likely certificates of infeasibility of the original model, still to be checked.
    pub rays: Vec<(Claim, Point)>,
    steps: Vec<Step>,
}

impl Presolved {
    pub fn new(original: &Model, balancing: Balancing, budget: &Budget) -> Result<Self, Error> {
        let mut this = Self {
            model: original.clone(),
            objective_unit: 1.0,
            objective_offset: 0.0,
            is_balanced: false,
            rays: Vec::new(),
            steps: Vec::new(),
        };
        this.steps.push(Step::SplitPairs(SplitPairs::merge(&mut this.model)));
        if Dual::pays(&this.model) {
            this.compact();
            this.steps.push(Step::Dual(Dual::turn(&mut this.model)));
        }
        if let Some(scaling) = Scaling::balancing(&this.model, balancing) {
            this.is_balanced = true;
            this.rescale(scaling);
        }

        this.steps.push(Step::Thinning(Thinning::run(&mut this.model, budget)?));
        let elimination = Elimination::run(&mut this.model, budget)?;
        this.objective_offset = elimination.objective_offset();
        this.steps.push(Step::Elimination(elimination));
        this.compact();

        // With no time for an iteration, no rows are needed. Half reduced, they might not even fit.
        let (kept, contradiction) = match budget.is_out_of_time() {
            true => (Vec::new(), None),
            false => dependent::independent_rows(&this.model, budget)?,
        };
        this.note(Claim::PrimalInfeasible, contradiction);
        let rows_before = this.model.rows.len();
        if kept.len() < rows_before {
            this.model = this.model.select(&kept);
            this.steps.push(Step::Selection { kept, rows_before });
        }
        this.rescale(Scaling::normalising(&this.model));
        Ok(this)
    }

    /// What a claim and its point stand for in the original model.
    pub fn restore(&self, mut claim: Claim, point: &Point) -> (Claim, Point) {
        let weight = claim.weight_of_constants();
        let mut point = point.clone();
        for step in self.steps.iter().rev() {
            match step {
                Step::Scaling(scaling) => scaling.restore(&mut point),
                Step::SplitPairs(pairs) => pairs.restore(&mut point),
                Step::Dual(dual) => {
                    dual.restore(&mut point);
                    claim = claim.dual();
                }
                Step::Thinning(thinning) => thinning.restore(&mut point),
                Step::Elimination(elimination) => elimination.restore(weight, &mut point),
                Step::Compaction(compaction) => compaction.restore(weight, &mut point),
                Step::Selection { kept, rows_before } => {
                    let y = std::mem::replace(&mut point.y, vec![0.0; *rows_before]);
                    kept.iter().zip(y).for_each(|(&row, value)| point.y[row] = value);
                }
            }
        }
        (claim, point)
    }

    fn compact(&mut self) {
        self.note(Claim::DualInfeasible, scalars::unbounded_ray(&self.model));
        self.steps.push(Step::Compaction(Compaction::run(&mut self.model)));
    }

    fn rescale(&mut self, scaling: Scaling) {
        scaling.apply(&mut self.model);
        self.objective_unit /= scaling.of_objective();
        self.objective_offset *= scaling.of_objective();
        self.steps.push(Step::Scaling(scaling));
    }

    fn note(&mut self, claim: Claim, ray: Option<Point>) {
        let restored = ray.map(|ray| self.restore(claim, &ray));
        self.rays.extend(restored);
    }
}
