//! The polynomial that interpolates an explicit Runge–Kutta step.

/// What is added to the cubic Hermite interpolant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DenseOutput {
    /// Further stages, after the slope at the end of the step.
    pub nodes: &'static [f64],
    pub rows: &'static [&'static [f64]],
    /// Weights of the slopes for θ²(1 − θ)², and for that times θ, θ(1 − θ) and θ²(1 − θ).
    pub terms: &'static [&'static [f64]],
}

impl DenseOutput {
    /// The weight of slope `stage` at the fraction θ of a step, and its derivative by θ. `result`
    /// has the weights at the step's end, and the slope after those is the one at the end.
    pub fn compute_weight(&self, result: &[f64], stage: usize, theta: f64) -> (f64, f64) {
        let (rest, product) = (1.0 - theta, theta * (1.0 - theta));
        let product_derivative = rest - theta;
        let basis = [
            (1.0, 0.0),
            (theta, 1.0),
            (product, product_derivative),
            (theta * product, product + theta * product_derivative),
        ];
        let (mut sum, mut sum_derivative) = (0.0, 0.0);
        for (term, (value, derivative)) in self.terms.iter().zip(basis) {
            sum += term[stage] * value;
            sum_derivative += term[stage] * derivative;
        }
        let (tangent, tangent_derivative) = match stage {
            0 => (product * rest, product_derivative * rest - product),
            _ if stage == result.len() => (-basis[3].0, -basis[3].1),
            _ => (0.0, 0.0),
        };
        let at_end = result.get(stage).unwrap_or(&0.0);
        (
            tangent + theta * theta * (1.0 + 2.0 * rest) * at_end + product * product * sum,
            tangent_derivative
                + product
                    * (6.0 * at_end + 2.0 * product_derivative * sum + product * sum_derivative),
        )
    }
}
