//! The states within one step, in f64, as event conditions take them.

/// The ends and the quarter points of a step, which every event evaluates.
const CAPACITY: usize = 5;

/// The first states requested in a step, so that its events share their interpolation.
pub(in crate::simulation) struct StepCache {
    times: Vec<f64>,
    /// One for each of `times`, and a last one for all later requests.
    states: [Vec<f64>; CAPACITY + 1],
}

impl StepCache {
    pub fn new(dimension: usize) -> Self {
        Self { times: Vec::new(), states: std::array::from_fn(|_| vec![0.0; dimension]) }
    }
}

pub(in crate::simulation) struct StepStates<'a> {
    pub start: f64,
    pub end: f64,
    cache: &'a mut StepCache,
    interpolate: &'a mut dyn FnMut(f64, &mut [f64]),
}

impl<'a> StepStates<'a> {
    /// `interpolate` writes the state at a time from `start` to `end`.
    pub fn new(
        (start, end): (f64, f64),
        cache: &'a mut StepCache,
        interpolate: &'a mut dyn FnMut(f64, &mut [f64]),
    ) -> Self {
        cache.times.clear();
        Self { start, end, cache, interpolate }
    }

    pub fn get_state(&mut self, time: f64) -> &[f64] {
        let StepCache { times, states } = self.cache;
        if let Some(index) = times.iter().position(|&cached| cached == time) {
            return &states[index];
        }
        let state = &mut states[times.len()];
        (self.interpolate)(time, state);
        if times.len() < CAPACITY {
            times.push(time);
        }
        state
    }
}
