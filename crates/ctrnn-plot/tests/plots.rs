//! Plots, read back as XML.

use ctrnn_plot::{Curve, Figure, Panel, distance};
use roxmltree::Document;

/// The points of the line that has the most.
fn longest_line(svg: &str) -> Vec<(i32, i32)> {
    let document = Document::parse(svg).unwrap();
    let points = document
        .descendants()
        .filter_map(|node| node.attribute("points"))
        .max_by_key(|points| points.len())
        .unwrap();
    points
        .split_whitespace()
        .map(|point| point.split_once(',').unwrap())
        .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
        .collect()
}

#[test]
fn a_users_text_stays_text() {
    let title = "</text><script>alert('&')</script>\u{1}";
    let svg = distance([(0.0, 0.0), (1.0, 1.0)], &[(0.0, 2.0)]).title(title).to_svg().unwrap();
    let document = Document::parse(&svg).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("script")));
    assert!(
        document
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("<script>alert('&')")))
    );
}

#[test]
fn a_spike_survives_among_a_million_points() {
    let points =
        (0..1_000_000).map(|index| (f64::from(index), if index == 750_001 { 1.0 } else { 0.0 }));
    let line = longest_line(&distance(points, &[(0.0, 1.0)]).to_svg().unwrap());
    let (left, right) = (line[0].0, line[line.len() - 1].0);
    let peak = line.iter().min_by_key(|point| point.1).unwrap();
    assert!(line.len() < 5000 && line.is_sorted_by_key(|point| point.0));
    assert!(
        peak.1 < line[0].1
            && (f64::from(peak.0 - left) / f64::from(right - left) - 0.75).abs() < 0.002
    );
}

#[test]
fn any_finite_scale_is_drawn_and_the_rest_is_refused() {
    let draw = |values: &[f64]| {
        Figure::new([Panel::new(
            "x",
            "y",
            [Curve::new("", values.iter().map(|&value| (value, value)))],
        )])
        .to_svg()
    };
    for values in [
        &[][..],
        &[0.0],
        &[5.0, 5.0],
        &[1.0, 1.0 + 1e-15],
        &[0.0, 5e-324],
        &[1e-200, 2e-200],
        &[-1e300, 1e300],
    ] {
        Document::parse(&draw(values).unwrap()).unwrap();
    }
    assert!(draw(&[0.0, f64::NAN]).is_err() && draw(&[f64::INFINITY]).is_err());
}

#[test]
fn logarithmic_axes_space_decades_evenly() {
    let draw = |points: &[(f64, f64)]| {
        Figure::new([Panel::new("x", "y", [Curve::new("", points.to_vec())]).logarithmic()])
            .to_svg()
    };
    let line = longest_line(&draw(&[(1e-9, 1.0), (1e-6, 10.0), (1e-3, 100.0)]).unwrap());
    assert!((line[0].0 + line[2].0 - 2 * line[1].0).abs() <= 2, "{line:?}");
    assert!((line[0].1 + line[2].1 - 2 * line[1].1).abs() <= 2, "{line:?}");
    for points in [&[][..], &[(3.0, 3.0)], &[(5e-324, 1.0), (1e300, 1.1)]] {
        Document::parse(&draw(points).unwrap()).unwrap();
    }
    assert!(draw(&[(0.0, 1.0)]).is_err() && draw(&[(1.0, -1.0)]).is_err());
}

#[test]
fn a_square_to_scale_is_square_above_another_panel() {
    let square = Curve::new("", [(0.0, 0.0), (3.0, 0.0), (3.0, 3.0), (0.0, 3.0), (0.0, 0.1)]);
    let decay = Panel::new("x", "y", [Curve::new("", [(0.0, 1.0), (1.0, 1e-6)])]).logarithmic_y();
    let svg = Figure::new([Panel::new("x", "y", [square]).to_scale(), decay]).to_svg().unwrap();
    let line = longest_line(&svg);
    let (width, height) = (line[1].0 - line[0].0, line[1].1 - line[2].1);
    assert!(width > 1000 && (width - height).abs() < 8, "{width} by {height}");
    assert!(svg.contains("1e-4"));
}
