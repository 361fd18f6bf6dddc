//! One line of a plot.

/// A curve over time keeps at most this many points, which is several to a pixel.
const MOST_POINTS: usize = 4096;

// Places in the palette, for plots in which a colour has a meaning.
pub(crate) const BLUE: usize = 0;
pub(crate) const ORANGE: usize = 1;
pub(crate) const GREEN: usize = 2;
pub(crate) const RED: usize = 3;
pub(crate) const INDIGO: usize = 4;
pub(crate) const PURPLE: usize = 6;
pub(crate) const GREY: usize = 9;

/// A named line.
///
/// ```
/// let curve = ctrnn_plot::Curve::new("square", (0..10).map(|x| (f64::from(x), f64::from(x * x))));
/// assert_eq!(curve.points().len(), 10);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Curve {
    pub(crate) name: String,
    pub(crate) points: Vec<(f64, f64)>,
    pub(crate) is_dashed: bool,
    pub(crate) is_directed: bool,
    pub(crate) has_line: bool,
    pub(crate) marker: Option<Marker>,
    pub(crate) colour: Option<usize>,
}

/// A sign that is drawn at each point of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marker {
    /// A small filled circle.
    Dot,
    /// A filled circle.
    Disc,
    /// An open circle.
    Ring,
    /// A diagonal cross.
    Cross,
    /// A filled square.
    Square,
    /// A filled triangle.
    Triangle,
}

impl Curve {
    /// A line through `points`. It is in the legend unless its name is empty.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (name, points) = (name.into(), points.into_iter().collect());
        Self {
            name,
            points,
            is_dashed: false,
            is_directed: false,
            has_line: true,
            marker: None,
            colour: None,
        }
    }

    /// A marker at each of `points`, and no line.
    pub fn scatter(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
        marker: Marker,
    ) -> Self {
        Self { has_line: false, ..Self::new(name, points).marked(marker) }
    }

    /// Draws a marker at each point.
    pub fn marked(self, marker: Marker) -> Self {
        Self { marker: Some(marker), ..self }
    }

    /// Picks one of the ten colours, which otherwise go to the curves in turn. Curves with one
    /// name share an entry in the legend.
    pub fn colour(self, index: usize) -> Self {
        Self { colour: Some(index), ..self }
    }

    /// Draws it dashed.
    pub fn dashed(self) -> Self {
        Self { is_dashed: true, ..self }
    }

    /// Draws it thin, with an arrow near its start, as a background of orbits.
    pub(crate) fn directed(self) -> Self {
        Self { is_directed: true, ..self }
    }

    /// The points that are drawn.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }
}

/// Collects a function of time in bounded memory. Of each run of points it keeps the lowest and the
/// highest, so a spike never vanishes.
#[derive(Clone, Debug)]
pub(crate) struct Thinned {
    points: Vec<(f64, f64)>,
    /// How many points a kept pair stands for, and how many the last pair has seen.
    run: usize,
    seen: usize,
    last: Option<(f64, f64)>,
}

impl Thinned {
    pub fn new() -> Self {
        Self { points: Vec::new(), run: 2, seen: 0, last: None }
    }

    pub fn push(&mut self, point: (f64, f64)) {
        if self.seen == 0 && self.points.len() == MOST_POINTS {
            self.points = self.points.chunks(4).flat_map(extremes).collect();
            self.run *= 2;
        }
        self.points.push(point);
        if self.seen >= 2 {
            let first = self.points.len() - 3;
            let pair = extremes(&self.points[first..]);
            self.points.splice(first.., pair);
        }
        self.seen = (self.seen + 1) % self.run;
        self.last = Some(point);
    }

    pub fn into_curve(mut self, name: String) -> Curve {
        self.points.extend(self.last);
        self.points.dedup();
        Curve::new(name, self.points)
    }
}

/// The lowest and the highest of some points, in their order.
fn extremes(points: &[(f64, f64)]) -> [(f64, f64); 2] {
    let (mut low, mut high) = (0, 0);
    for (index, &(_, value)) in points.iter().enumerate() {
        if value < points[low].1 {
            low = index;
        }
        if value >= points[high].1 {
            high = index;
        }
    }
    [points[low.min(high)], points[low.max(high)]]
}
