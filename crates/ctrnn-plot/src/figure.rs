//! What a plot shows.

use std::path::Path;

use ctrnn_core::files::{FileError, write_atomically};

use crate::{Curve, render};

/// Why a figure could not be drawn or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A point is NaN, infinite, beyond ±1e300, or not above 0 on a logarithmic axis.
    #[error("{value:?} cannot be drawn on the {axis} axis")]
    Value {
        /// The axis's label.
        axis: String,
        /// The coordinate.
        value: f64,
    },
    /// The drawing library failed.
    #[error("the plot could not be drawn: {0}")]
    Drawing(String),
    /// The file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Curves on one pair of axes.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) x_label: String,
    pub(crate) y_label: String,
    pub(crate) curves: Vec<Curve>,
    /// For x, and for y.
    pub(crate) is_logarithmic: [bool; 2],
    pub(crate) is_tall: bool,
    pub(crate) is_to_scale: bool,
}

impl Panel {
    /// Axes that fit `curves`.
    pub fn new(
        x_label: impl Into<String>,
        y_label: impl Into<String>,
        curves: impl IntoIterator<Item = Curve>,
    ) -> Self {
        Self {
            x_label: x_label.into(),
            y_label: y_label.into(),
            curves: curves.into_iter().collect(),
            is_logarithmic: [false; 2],
            is_tall: false,
            is_to_scale: false,
        }
    }

    /// Makes both axes logarithmic. Every coordinate must then be above 0.
    ///
    /// ```
    /// use ctrnn_plot::{Curve, Figure, Panel};
    ///
    /// let panel = Panel::new("error", "seconds", [Curve::new("RK4", [(1e-9, 0.1), (1e-3, 0.003)])]);
    /// assert!(Figure::new([panel.logarithmic()]).to_svg()?.contains("1e-6"));
    /// # Ok::<(), ctrnn_plot::Error>(())
    /// ```
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: [true; 2], ..self }
    }

    /// Makes the y axis alone logarithmic.
    #[must_use]
    pub fn logarithmic_y(self) -> Self {
        Self { is_logarithmic: [false, true], ..self }
    }

    /// Gives it about twice the height, for a plane rather than a function of time.
    #[must_use]
    pub fn tall(self) -> Self {
        Self { is_tall: true, ..self }
    }

    /// Makes it [`tall`](Self::tall), with a unit as long on one axis as on the other, for a map.
    #[must_use]
    pub fn to_scale(self) -> Self {
        Self { is_to_scale: true, ..self.tall() }
    }
}

/// Panels, one above another.
///
/// ```
/// use ctrnn_plot::{Curve, Figure, Panel};
///
/// let panel = Panel::new("step", "error", [Curve::new("Euler", [(0.1, 0.02), (0.2, 0.04)])]);
/// assert!(Figure::new([panel]).to_svg()?.starts_with("<svg"));
/// # Ok::<(), ctrnn_plot::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    pub(crate) title: String,
    pub(crate) panels: Vec<Panel>,
}

impl Figure {
    /// A figure with no title.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { title: String::new(), panels: panels.into_iter().collect() }
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The text of an SVG file.
    pub fn to_svg(&self) -> Result<String, Error> {
        render::svg(self)
    }

    /// Writes an SVG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let svg = self.to_svg()?;
        Ok(write_atomically(path, |out| out.write_all(svg.as_bytes()))?)
    }
}
