//! Root finding within a bracket.

/// The first time found on the far side of a root, between two `(time, value)` points that bracket it.
pub(super) fn locate_root(
    mut near: (f64, f64),
    mut far: (f64, f64),
    mut value_at: impl FnMut(f64) -> f64,
) -> f64 {
    let mut moved_far = None;
    for round in 0.. {
        let width = far.0 - near.0;
        let middle = near.0 + width / 2.0;
        if far.1 == 0.0 || middle <= near.0 || middle >= far.0 {
            break;
        }
        // The Illinois method, with enough bisection to finish on a condition that jumps.
        let secant = near.0 + width * near.1 / (near.1 - far.1);
        let time =
            if round % 4 != 3 && secant > near.0 && secant < far.0 { secant } else { middle };
        let value = value_at(time);
        let is_far = value == 0.0 || (value < 0.0) != (near.1 < 0.0);
        let (moved, kept) = if is_far { (&mut far, &mut near) } else { (&mut near, &mut far) };
        *moved = (time, value);
        if moved_far.replace(is_far) == Some(is_far) && (kept.1 / 2.0).is_normal() {
            kept.1 /= 2.0;
        }
    }
    far.0
}
