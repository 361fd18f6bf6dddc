//! A test that three logistic neurons forget their start.
//!
//! If D·(4I − W) + (4I − W)ᵀ·D is positive definite for a positive diagonal D, then for any constant
//! input the network has one equilibrium, and goes to it from everywhere: with x = y − ȳ, the sum
//! of Dᵢ·∫(σ(ȳᵢ + s) − σ(ȳᵢ)) ds up to xᵢ falls along every run, because σ′ ≤ ¼.

pub(super) type Matrix = [[f64; 3]; 3];

/// Whether there is such a D with `limit` in place of 4. For three neurons that has a closed form.
pub(super) fn is_stable(weights: &Matrix, limit: f64) -> bool {
    let mut a = weights.map(|row| row.map(|weight| -weight));
    (0..3).for_each(|i| a[i][i] += limit);
    let minor = |i: usize, j: usize| a[i][i] * a[j][j] - a[i][j] * a[j][i];
    let whole = a[1][1] * determinant(&a);
    let minors = [a[0][0], a[1][1], a[2][2], minor(0, 1), minor(0, 2), minor(1, 2), whole];
    // Two intervals of D₀/D₂ must overlap.
    let room = ((a[0][0] * a[2][2]).sqrt() + minor(0, 2).sqrt())
        * ((minor(0, 1) * minor(1, 2)).sqrt() + whole.sqrt());
    let up = a[2][0] * (a[0][1] * a[1][2] - a[1][1] * a[0][2]);
    let down = a[0][2] * (a[1][0] * a[2][1] - a[1][1] * a[2][0]);
    minors.iter().all(|&minor| minor > 0.0) && up.abs().max(down.abs()) < room
}

/// How much more than `limit` it takes to pass the test.
pub(super) fn excess(weights: &Matrix, limit: f64) -> f64 {
    let (mut low, mut high) = (0.0, weights.as_flattened().iter().map(|w| w.abs()).sum::<f64>());
    for _ in 0..30 {
        let middle = (low + high) / 2.0;
        *if is_stable(weights, limit + middle) { &mut high } else { &mut low } = middle;
    }
    high
}

pub(super) fn determinant([a, b, c]: &Matrix) -> f64 {
    a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
}
