//! Drawing a figure.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::axis::Axis;
use crate::{Curve, Error, Figure, Marker, Panel};

/// plotters rounds to whole pixels, so the figure is drawn this many times too large.
const SCALE: u32 = 8;
const WIDTH: u32 = 860;
const LEGEND_WIDTH: u32 = 150;
const TITLE_HEIGHT: u32 = 36;
const LEGEND_LINE: u32 = 18;
/// A longer legend would not fit, and its colours would repeat.
const MOST_NAMES: usize = COLOURS.len();

/// In this order, neighbours differ in lightness as well as in hue.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x77, 0xbb),
    RGBColor(0xee, 0x77, 0x33),
    RGBColor(0x11, 0x77, 0x33),
    RGBColor(0xcc, 0x33, 0x11),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x44, 0xaa, 0x99),
    RGBColor(0xaa, 0x44, 0x99),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x88, 0xcc, 0xee),
    RGBColor(0x66, 0x66, 0x66),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl From<DrawingAreaErrorKind<std::io::Error>> for Error {
    fn from(error: DrawingAreaErrorKind<std::io::Error>) -> Self {
        Self::Drawing(error.to_string())
    }
}

pub(crate) fn svg(figure: &Figure) -> Result<String, Error> {
    let share = |panel: &Panel| if panel.is_tall { 2 } else { 1 };
    let shares = figure.panels.iter().map(share).sum::<u32>().max(1);
    let title_height = if figure.title.is_empty() { 0 } else { TITLE_HEIGHT };
    let height = title_height + 140 + 200 * shares;
    let mut svg = String::new();
    {
        let whole =
            SVGBackend::with_string(&mut svg, (WIDTH * SCALE, height * SCALE)).into_drawing_area();
        whole.fill(&WHITE)?;
        let (top, mut rest) = whole.split_vertically(title_height * SCALE);
        top.draw_text(&printable(&figure.title), &font(20), pixels(80, 14))?;
        let unit = (height - title_height) * SCALE / shares;
        for panel in &figure.panels {
            let (area, below) = rest.split_vertically(unit * share(panel));
            draw_panel(panel, &area)?;
            rest = below;
        }
        whole.present()?;
    }
    let size = |scale| format!("width=\"{}\" height=\"{}\"", WIDTH * scale, height * scale);
    Ok(svg.replacen(&size(SCALE), &size(1), 1))
}

fn draw_panel(panel: &Panel, area: &Area<'_>) -> Result<(), Error> {
    let points = || panel.curves.iter().flat_map(|curve| &curve.points);
    // A marker on the edge would be cut in half.
    let margin = if panel.curves.iter().any(|curve| curve.marker.is_some()) { 0.02 } else { 0.0 };
    let [x_is_log, y_is_log] = panel.is_logarithmic;
    let mut x = Axis::fit(&panel.x_label, points().map(|point| point.0), margin, x_is_log)?;
    let mut y = Axis::fit(&panel.y_label, points().map(|point| point.1), 0.05, y_is_log)?;
    let (plot, legend) = area.split_horizontally((WIDTH - LEGEND_WIDTH) * SCALE);
    if panel.is_to_scale {
        // Less the margins and the labels, which follow.
        let (width, height) = plot.dim_in_pixel();
        let aspect = f64::from(width - 100 * SCALE) / f64::from(height - 60 * SCALE);
        x.widen_to(y.width() * aspect);
        y.widen_to(x.width() / aspect);
    }
    let mut chart = ChartBuilder::on(&plot)
        .margin(10 * SCALE)
        .margin_right(20 * SCALE)
        .x_label_area_size(40 * SCALE)
        .y_label_area_size(70 * SCALE)
        .build_cartesian_2d(x.clone(), y.clone())?;
    chart
        .configure_mesh()
        .x_desc(printable(&panel.x_label))
        .y_desc(printable(&panel.y_label))
        .x_labels(11)
        .y_labels(8)
        .x_label_formatter(&|&value| x.label(value))
        .y_label_formatter(&|&value| y.label(value))
        .label_style(font(14))
        .axis_desc_style(font(16))
        .set_all_tick_mark_size(4 * SCALE)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1).stroke_width(SCALE))
        .axis_style(BLACK.stroke_width(SCALE))
        .draw()?;

    let (left, top) = plot.get_base_pixel();
    let mut entries: Vec<(&Curve, RGBColor)> = Vec::new();
    for (index, curve) in panel.curves.iter().enumerate() {
        let colour = COLOURS[curve.colour.unwrap_or(index) % COLOURS.len()];
        let points = curve.points.iter().map(|point| {
            let (across, down) = chart.backend_coord(&(x.position(point.0), y.position(point.1)));
            (across - left, down - top)
        });
        let points: Vec<_> = points.collect();
        draw_curve(&plot, curve, colour, &points, &points)?;
        let is_listed = || entries.iter().any(|(listed, _)| listed.name == curve.name);
        if !curve.name.is_empty() && entries.len() <= MOST_NAMES && !is_listed() {
            entries.push((curve, colour));
        }
    }
    if entries.len() <= MOST_NAMES {
        for (line, (curve, colour)) in (0..).zip(entries) {
            let top = 14 + line * LEGEND_LINE;
            let sample = [pixels(0, top + 5), pixels(18, top + 5)];
            draw_curve(&legend, curve, colour, &sample, &[pixels(9, top + 5)])?;
            legend.draw_text(&printable(&curve.name), &font(14), pixels(24, top))?;
        }
    }
    Ok(())
}

/// Draws a line and markers in the manner of `curve`.
fn draw_curve(
    area: &Area<'_>,
    curve: &Curve,
    colour: RGBColor,
    line: &[(i32, i32)],
    marked: &[(i32, i32)],
) -> Result<(), Error> {
    let stroke = colour.stroke_width(SCALE * 3 / 2);
    if curve.has_line && line.len() > 1 {
        let mut line = line.to_vec();
        line.dedup();
        if curve.is_directed {
            if let Some(head) = arrowhead(&line) {
                area.draw(&Polygon::new(head, colour.filled()))?;
            }
            area.draw(&PathElement::new(line, colour.mix(0.6).stroke_width(SCALE * 3 / 4)))?;
        } else if curve.is_dashed {
            area.draw(&DashedPathElement::new(line, 6 * SCALE, 4 * SCALE, stroke))?;
        } else {
            area.draw(&PathElement::new(line, stroke))?;
        }
    }
    let Some(marker) = curve.marker.or((line.len() == 1).then_some(Marker::Dot)) else {
        return Ok(());
    };
    let (size, filled) = (4 * SCALE as i32, colour.filled());
    for &(x, y) in marked {
        match marker {
            Marker::Dot => area.draw(&Circle::new((x, y), size * 5 / 8, filled)),
            Marker::Disc => area.draw(&Circle::new((x, y), size * 5 / 4, filled)),
            Marker::Ring => area
                .draw(&Circle::new((x, y), size, WHITE.filled()))
                .and_then(|()| area.draw(&Circle::new((x, y), size, stroke))),
            Marker::Cross => area.draw(&Cross::new((x, y), size, colour.stroke_width(2 * SCALE))),
            Marker::Square => {
                area.draw(&Rectangle::new([(x - size, y - size), (x + size, y + size)], filled))
            }
            Marker::Triangle => area.draw(&TriangleMarker::new((x, y), size * 3 / 2, filled)),
        }?;
    }
    Ok(())
}

/// A triangle that points along a line, a little way from its start.
fn arrowhead(line: &[(i32, i32)]) -> Option<[(i32, i32); 3]> {
    let gap = |a: (i32, i32), b: (i32, i32)| (f64::from(b.0 - a.0), f64::from(b.1 - a.1));
    let length = |(x, y): (f64, f64)| x.hypot(y) / f64::from(SCALE);
    let step = line.windows(2).find(|step| length(gap(line[0], step[1])) > 30.0)?;
    let along = gap(step[0], step[1]);
    let (x, y) = (along.0 / length(along), along.1 / length(along));
    let corner = |back: f64, side: f64| {
        (step[1].0 + (side * y - back * x) as i32, step[1].1 - (side * x + back * y) as i32)
    };
    Some([step[1], corner(8.0, 3.0), corner(8.0, -3.0)])
}

fn pixels(x: u32, y: u32) -> (i32, i32) {
    ((x * SCALE) as i32, (y * SCALE) as i32)
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size * SCALE).into_font().color(&BLACK)
}

/// plotters escapes markup, but XML has no way at all to write these characters.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
