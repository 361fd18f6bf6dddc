//! One Mehrotra predictor-corrector step along the HKM direction.

use super::cone::Cone;
use super::normal::NormalEquations;
use super::product::TripleProduct;
use crate::sdp::model::{Model, Point};
use crate::sdp::schur::Factor;
use crate::sdp::vector::{add_scaled, dot, norm, scale};

/// X and Z start at this multiple of the identity; the data have unit norm.
const START: f64 = 10.0;
/// The predictor only guides the corrector, so it gets few conjugate-gradient steps.
const PREDICTOR_STEPS: usize = 3;
const CORRECTOR_STEPS: usize = 20;
/// Conjugate-gradient steps without a new least error, after which rounding has taken over.
const PATIENCE: usize = 5;
/// The share of the primal residual that a direction may leave unremoved.
const INEXACTNESS: f64 = 0.01;
/// Shares of an estimated step length to try, in case the estimate was too long.
const BACKING_OFF: [f64; 6] = [1.0, 0.9, 0.7, 0.4, 0.1, 0.01];

/// The iterate, and everything needed to improve it.
pub(super) struct Newton<'a> {
    model: &'a Model,
    pub point: Point,
    pub primal_residual: Vec<f64>,
    pub dual_residual: Vec<f64>,
    cone: Cone<'a>,
    product: TripleProduct<'a>,
    normal: NormalEquations<'a>,
    /// L⁻¹, where X = L·Lᵀ.
    x_root: Vec<f64>,
    z_root: Vec<f64>,
    z_inverse: Vec<f64>,
    /// The part of the primal direction that predictor and corrector share.
    base: Vec<f64>,
    direction: Point,
    /// A change of y, with the changes of x and z that go with it.
    search: Point,
    best_direction: Point,
}

impl<'a> Newton<'a> {
    pub fn new(model: &'a Model, factor: Factor) -> Self {
        let layout = &model.layout;
        let mut this = Self {
            model,
            point: Point::zeros(model),
            primal_residual: Vec::new(),
            dual_residual: layout.zeros(),
            cone: Cone::new(layout),
            product: TripleProduct::new(model),
            normal: NormalEquations::new(model, factor),
            x_root: layout.zeros(),
            z_root: layout.zeros(),
            z_inverse: layout.zeros(),
            base: layout.zeros(),
            direction: Point { x: layout.identity(), z: layout.identity(), ..Point::zeros(model) },
            search: Point::zeros(model),
            best_direction: Point::zeros(model),
        };
        this.advance([START; 2]);
        this
    }

    /// Takes a step, or says that there is none to take. Errors in A·x = b below `negligible` are
    /// not worth refining away.
    pub fn step(&mut self, negligible: f64) -> bool {
        self.cone.invert(&self.z_root, &mut self.z_inverse);
        if !self.normal.factorise(&self.point.x, &self.z_inverse) {
            return false;
        }
        let allowed_error = negligible.max(INEXACTNESS * norm(&self.primal_residual));
        self.predict(allowed_error);
        let predicted = self.lengths(1.0);
        self.correct(self.centring_target(predicted), allowed_error);
        // A short predictor means a badly centred iterate, which should stay further inside.
        let lengths = self.lengths(0.8 + 0.19 * predicted[0].min(predicted[1]));
        self.advance(lengths)
    }

    /// The direction towards X·Z = 0.
    fn predict(&mut self, allowed_error: f64) {
        let Point { x, z, .. } = &self.point;
        if norm(&self.dual_residual) > 4.0 * f64::EPSILON * norm(z) {
            self.product.write([x, &self.dual_residual, &self.z_inverse], &mut self.base);
        } else {
            // What is left is rounding, and not worth two matrix products.
            self.dual_residual.fill(0.0);
            self.base.fill(0.0);
        }
        add_scaled(&mut self.base, -1.0, x);
        self.direction.x.copy_from_slice(&self.base);
        self.complete_direction(allowed_error, PREDICTOR_STEPS);
    }

    /// The direction towards X·Z = target·I, with the predictor's second-order term.
    fn correct(&mut self, target: f64, allowed_error: f64) {
        let Point { x: dx, z: dz, .. } = &mut self.direction;
        self.product.write([dx, dz, &self.z_inverse], &mut self.search.x);
        std::mem::swap(dx, &mut self.search.x);
        add_scaled(dx, 1.0, &self.base);
        add_scaled(dx, target, &self.z_inverse);
        self.complete_direction(allowed_error, CORRECTOR_STEPS);
    }

    /// The μ to aim for: the less, the further the predictor got.
    fn centring_target(&self, [primal, dual]: [f64; 2]) -> f64 {
        let (Point { x, z, .. }, Point { x: dx, z: dz, .. }) = (&self.point, &self.direction);
        let now = dot(x, z);
        let then = now + primal * dot(dx, z) + dual * dot(x, dz) + primal * dual * dot(dx, dz);
        let exponent = (3.0 * primal.min(dual).powi(2)).max(1.0);
        (then / now).clamp(0.0, 1.0).powf(exponent) * now / self.model.layout.order as f64
    }

    /// Given the primal direction that goes with no change in y, finds the change in y that makes
    /// it meet A·x = b, by conjugate gradients on the Schur complement.
    ///
    /// Each correction is added to the direction itself, and the error is measured there. So the
    /// rounding in forming the direction is refined away along with that in the factor.
    fn complete_direction(&mut self, allowed_error: f64, most_steps: usize) {
        let (model, direction, search) = (self.model, &mut self.direction, &mut self.search);
        direction.y.fill(0.0);
        direction.z.copy_from_slice(&self.dual_residual);
        search.y.fill(0.0);
        let error_of = |dx: &[f64]| {
            let mut error = self.primal_residual.clone();
            add_scaled(&mut error, -1.0, &model.apply(dx));
            error
        };
        let mut error = error_of(&direction.x);
        let (mut previous, mut least_error, mut best_step) = (f64::INFINITY, f64::INFINITY, 0);
        for step in 0..most_steps {
            let correction = self.normal.solve(&error);
            let size = dot(&error, &correction);
            scale(&mut search.y, size / previous);
            add_scaled(&mut search.y, 1.0, &correction);
            model.slack(0.0, &search.y, &mut search.z);
            self.product.write([&self.point.x, &search.z, &self.z_inverse], &mut search.x);
            // The first step is nearly all of the answer, and the recurrence starts after it.
            let mut length = 1.0;
            if step > 0 {
                length = size / dot(&search.y, &model.apply(&search.x));
                previous = size;
            }
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            direction.advance(length, search);
            error = error_of(&direction.x);
            if norm(&error) <= allowed_error {
                return;
            } else if step == 0 || norm(&error) < least_error {
                (least_error, best_step) = (norm(&error), step);
                self.best_direction.copy_from(direction);
            } else if step >= best_step + PATIENCE {
                break;
            }
        }
        std::mem::swap(direction, &mut self.best_direction);
    }

    /// The primal and dual step lengths that go this share of the way to the boundary, at most 1.
    fn lengths(&mut self, share: f64) -> [f64; 2] {
        let (point, direction) = (&self.point, &self.direction);
        [(&point.x, &self.x_root, &direction.x), (&point.z, &self.z_root, &direction.z)].map(
            |(value, root, change)| {
                share * self.cone.distance_to_boundary(value, root, change, share.recip())
            },
        )
    }

    /// Moves along the direction, and says whether either half of the iterate could.
    fn advance(&mut self, [primal, dual]: [f64; 2]) -> bool {
        let (point, direction) = (&mut self.point, &self.direction);
        let mut settle = |value: &mut [f64], longest: f64, change: &[f64], root: &mut [f64]| {
            let mut lengths = BACKING_OFF.into_iter().map(|share| share * longest);
            lengths.find(|&length| self.cone.try_advance(value, length, change, root))
        };
        let primal = settle(&mut point.x, primal, &direction.x, &mut self.x_root);
        let dual = settle(&mut point.z, dual, &direction.z, &mut self.z_root);
        if let Some(dual) = dual {
            add_scaled(&mut point.y, dual, &direction.y);
        }
        self.primal_residual = self.model.primal_residual(1.0, &point.x);
        self.model.dual_residual(1.0, point, &mut self.dual_residual);
        primal.or(dual).is_some()
    }
}
