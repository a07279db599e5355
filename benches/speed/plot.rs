//! The plot of time against size.

use std::path::Path;

use plotters::prelude::*;

/// Each curve is a name, and points of particles and milliseconds.
pub fn time_against_size(path: &Path, curves: &[(&str, Vec<(f64, f64)>)]) -> Result<(), Box<dyn std::error::Error>> {
    let page = SVGBackend::new(path, (640, 400)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut frame = ChartBuilder::on(&page);
    frame.margin(20).x_label_area_size(44).y_label_area_size(60);
    let mut chart = frame.build_cartesian_2d((800.0..1e5).log_scale(), (0.1..1e3).log_scale())?;
    (chart.configure_mesh().max_light_lines(0).label_style(("sans-serif", 14)).axis_desc_style(("sans-serif", 16)))
        .x_label_formatter(&|value: &f64| format!("{value:.0}"))
        .y_label_formatter(&|value: &f64| (*value as f32).to_string())
        .x_desc("particles")
        .y_desc("ms a frame, at 0.15% stretch or less")
        .draw()?;
    for ((name, points), colour) in
        curves.iter().zip([RGBColor(50, 160, 70), RGBColor(60, 60, 60), RGBColor(160, 160, 160)])
    {
        chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 4, colour.filled())))?;
        let font = ("sans-serif", 17).into_font().color(&colour);
        chart
            .draw_series(points.last().map(|&(x, y)| Text::new(name.to_string(), (x * 0.7, y * 1.9), font.clone())))?;
    }
    Ok(page.present()?)
}
